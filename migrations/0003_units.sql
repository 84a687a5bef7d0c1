-- Exchange rates, multipliers, the meaning of weekly and monthly dates, volumes, and a denser packing of prices.

ALTER TABLE price_changes
    DROP CONSTRAINT price_changes_kind_check,
    ADD CONSTRAINT price_changes_kind_check CHECK (kind IN ('asset', 'indicator', 'exchange_rate')),
    ADD multiplier double precision CHECK (multiplier > 0), -- null if it was not declared
    ADD dating text NOT NULL DEFAULT 'unstated' CHECK (dating IN ('unstated', 'day_of_price', 'period_start')),
    ADD volumes bytea NOT NULL DEFAULT '',
    ADD packed boolean NOT NULL DEFAULT false; -- whether the arrays are in blocks, as docs/architecture.md describes

-- What fits in a page stays in its row, which is cheaper to write than a value stored out of line.
ALTER TABLE price_changes SET (toast_tuple_target = 8160), ALTER volumes SET STORAGE EXTERNAL;
