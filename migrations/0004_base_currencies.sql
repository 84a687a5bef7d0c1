-- A portfolio's track is in the base currency of each decision. `currencies` follows `series_ids`, and is kept because
-- the holdings may state a currency that the series does not declare. Both are empty where no currency was known.
ALTER TABLE allocations
    ADD COLUMN currency text NOT NULL DEFAULT '',
    ADD COLUMN currencies text[] NOT NULL DEFAULT '{}';

CREATE OR REPLACE VIEW standing_allocations AS
SELECT portfolio, as_of, allocations.*
FROM decisions JOIN allocations USING (position)
WHERE portfolio <> '' AND NOT EXISTS (SELECT FROM decisions later WHERE later.supersedes = decisions.id);
