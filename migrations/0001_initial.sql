-- Prices. A revision holds only what it changed; docs/architecture.md gives the packed formats.

CREATE TABLE revisions (
    id bigint PRIMARY KEY,
    description text NOT NULL,
    series_changed integer NOT NULL,
    caller text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE price_changes (
    revision bigint NOT NULL REFERENCES revisions,
    series_id bigint NOT NULL,
    name text NOT NULL,
    kind text NOT NULL CHECK (kind IN ('asset', 'indicator')),
    frequency text NOT NULL CHECK (frequency IN ('daily', 'weekly', 'monthly')),
    currency text NOT NULL,
    price_only boolean NOT NULL,
    alerts bytea NOT NULL,
    scale double precision NOT NULL,
    scale_until date NOT NULL,
    days bytea NOT NULL,
    adjusted_closes bytea NOT NULL,
    closes bytea NOT NULL,
    PRIMARY KEY (revision, series_id)
);

-- Jobs. `attempt` fences every write that a trainer makes.

CREATE TABLE jobs (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind text NOT NULL CHECK (kind IN ('train', 'tune', 'backtest')),
    state text NOT NULL DEFAULT 'queued'
        CHECK (state IN ('queued', 'running', 'waiting', 'succeeded', 'failed', 'cancelled')),
    parent_id bigint REFERENCES jobs,
    request bytea NOT NULL,
    revision bigint NOT NULL,
    caller text NOT NULL,
    attempt integer NOT NULL DEFAULT 0,
    lapses integer NOT NULL DEFAULT 0, -- leases that ran out since the last checkpoint
    lease_until timestamptz,
    stage text NOT NULL DEFAULT '',
    steps_done bigint NOT NULL DEFAULT 0,
    steps bigint NOT NULL DEFAULT 0,
    result bytea NOT NULL DEFAULT '',
    created_at timestamptz NOT NULL DEFAULT now(),
    ended_at timestamptz
);
CREATE INDEX jobs_unfinished ON jobs (id) WHERE ended_at IS NULL;
CREATE INDEX jobs_by_parent ON jobs (parent_id) WHERE parent_id IS NOT NULL;

CREATE TABLE checkpoints (
    job_id bigint PRIMARY KEY REFERENCES jobs,
    step integer NOT NULL,
    replay_size integer NOT NULL,
    contents bytea NOT NULL
);

CREATE TABLE trajectories (
    job_id bigint NOT NULL REFERENCES jobs,
    position integer NOT NULL,
    follows boolean NOT NULL,
    states bytea NOT NULL,
    actions bytea NOT NULL,
    rewards bytea NOT NULL,
    previous_latent bytea NOT NULL,
    latent bytea NOT NULL,
    PRIMARY KEY (job_id, position)
);

CREATE TABLE losses (
    job_id bigint NOT NULL REFERENCES jobs,
    name text NOT NULL,
    step integer NOT NULL,
    value double precision NOT NULL,
    PRIMARY KEY (job_id, name, step)
);

-- Models. What serves under a name is that name's latest promotion.

CREATE TABLE models (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    job_id bigint NOT NULL UNIQUE REFERENCES jobs,
    name text NOT NULL,
    algorithm text NOT NULL,
    last_seen date NOT NULL,
    passed_gate boolean NOT NULL,
    judged_against bigint REFERENCES models,
    details bytea NOT NULL,
    checkpoint bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE promotions (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL,
    model_id bigint NOT NULL REFERENCES models,
    rolls_back_to bigint REFERENCES promotions,
    is_rollback boolean NOT NULL,
    forced boolean NOT NULL,
    caller text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX promotions_by_name ON promotions (name, id DESC);

CREATE VIEW serving AS
SELECT DISTINCT ON (name) name, model_id, id AS promotion_id, rolls_back_to
FROM promotions ORDER BY name, id DESC;

-- Each firing of a retraining schedule, so that only one server starts it.
CREATE TABLE scheduled_runs (
    schedule text NOT NULL,
    month date NOT NULL,
    PRIMARY KEY (schedule, month)
);

-- Decisions.

CREATE TABLE decisions (
    position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id uuid NOT NULL UNIQUE,
    portfolio text NOT NULL,
    as_of date NOT NULL,
    price_date date NOT NULL,
    strategy text NOT NULL,
    revision bigint NOT NULL,
    model_ids bigint[] NOT NULL,
    supersedes uuid REFERENCES decisions (id),
    request bytea NOT NULL,
    reply bytea NOT NULL,
    build text NOT NULL,
    caller text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX decisions_superseded_once ON decisions (supersedes) WHERE supersedes IS NOT NULL;
CREATE INDEX decisions_by_portfolio ON decisions (portfolio, position) WHERE portfolio <> '';

-- The first answer to each request id.
CREATE TABLE requests (
    caller text NOT NULL,
    request_id text NOT NULL,
    fingerprint bigint NOT NULL,
    reply bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (caller, request_id)
);

-- Floating-point numbers do not compress, and trying to is slow.
ALTER TABLE price_changes
    ALTER days SET STORAGE EXTERNAL, ALTER adjusted_closes SET STORAGE EXTERNAL, ALTER closes SET STORAGE EXTERNAL;
ALTER TABLE trajectories SET (toast_tuple_target = 8160),
    ALTER states SET STORAGE EXTERNAL, ALTER actions SET STORAGE EXTERNAL;
ALTER TABLE checkpoints ALTER contents SET STORAGE EXTERNAL;
ALTER TABLE models ALTER checkpoint SET STORAGE EXTERNAL;
ALTER TABLE jobs ALTER result SET STORAGE EXTERNAL;
ALTER TABLE decisions ALTER request SET STORAGE EXTERNAL, ALTER reply SET STORAGE EXTERNAL;
ALTER TABLE requests ALTER reply SET STORAGE EXTERNAL;
