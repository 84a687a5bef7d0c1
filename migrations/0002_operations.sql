-- Access. Only a token's SHA-256 digest is kept. Tokens that share a name are one caller, so they can be rotated.

CREATE TABLE tokens (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    digest bytea NOT NULL UNIQUE,
    name text NOT NULL,
    role text NOT NULL CHECK (role IN ('read', 'allocate', 'operate')),
    caller text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_by text,
    revoked_at timestamptz
);

ALTER TABLE jobs ADD progressed_at timestamptz NOT NULL DEFAULT now();
ALTER TABLE models ADD failed_checks text NOT NULL DEFAULT '';

-- Named portfolios, and their decisions' weights in plain columns.

CREATE TABLE portfolios (
    name text PRIMARY KEY,
    last_position bigint NOT NULL
);

CREATE TABLE allocations (
    position bigint PRIMARY KEY REFERENCES decisions,
    simulated boolean NOT NULL,
    starts_on date NOT NULL,
    series_ids bigint[] NOT NULL,
    assets text[] NOT NULL,
    weights double precision[] NOT NULL,
    forecast_volatility double precision NOT NULL,
    cost_rate double precision NOT NULL
);

CREATE VIEW standing_allocations AS
SELECT portfolio, as_of, allocations.*
FROM decisions JOIN allocations USING (position)
WHERE portfolio <> '' AND NOT EXISTS (SELECT FROM decisions later WHERE later.supersedes = decisions.id);

-- Worked out by the servers from the prices, which SQL cannot read. Either table may be emptied, and fills again.

CREATE TABLE tracks (
    portfolio text NOT NULL,
    simulated boolean NOT NULL,
    last_position bigint NOT NULL,
    revision bigint NOT NULL,
    decided_on date, -- these five are of the latest decision or point, and null if there is none
    sharpe double precision,
    equal_weight_sharpe double precision,
    drawdown double precision,
    risk_ratio double precision,
    series_ids bigint[] NOT NULL,
    points jsonb NOT NULL,
    PRIMARY KEY (portfolio, simulated)
);

CREATE TABLE regimes (
    model_id bigint NOT NULL,
    revision bigint NOT NULL,
    date date PRIMARY KEY,
    stress double precision NOT NULL,
    latent double precision[] NOT NULL
);

-- All that the read-only role ballast_dashboards can see.

CREATE SCHEMA dashboards;

CREATE VIEW dashboards.regime AS
SELECT date::timestamp AT TIME ZONE 'UTC' AS time, stress, latent, model_id, date < last_seen AS in_sample
FROM regimes JOIN models ON models.id = model_id;

CREATE VIEW dashboards.portfolios AS
SELECT portfolio, CASE WHEN simulated THEN 'simulated' ELSE 'live' END AS history,
       decided_on, sharpe, equal_weight_sharpe, drawdown, risk_ratio
FROM tracks WHERE decided_on IS NOT NULL;

CREATE VIEW dashboards.performance AS
SELECT portfolio, CASE WHEN simulated THEN 'simulated' ELSE 'live' END AS history,
       point.date::timestamp AT TIME ZONE 'UTC' AS time, point.*
FROM tracks, jsonb_to_recordset(points) AS point (
    date date, forecast_volatility float8,
    growth float8, drawdown float8, sharpe float8, volatility float8, traded float8,
    equal_weight_growth float8, equal_weight_drawdown float8, equal_weight_sharpe float8,
    equal_weight_volatility float8, equal_weight_traded float8);

CREATE VIEW dashboards.weights AS
SELECT portfolio, CASE WHEN simulated THEN 'simulated' ELSE 'live' END AS history,
       starts_on::timestamp AT TIME ZONE 'UTC' AS time, asset, weight
FROM standing_allocations, unnest(assets, weights) AS holding (asset, weight);

CREATE VIEW dashboards.models AS
SELECT id AS model_id, job_id, name, algorithm, last_seen, passed_gate, failed_checks, created_at,
       id IN (SELECT model_id FROM serving) AS serving
FROM models;

CREATE VIEW dashboards.jobs AS
SELECT id AS job_id, kind, state, stage, steps_done, steps, attempt, caller, created_at, ended_at FROM jobs;

CREATE VIEW dashboards.losses AS SELECT job_id, name, step, value FROM losses;
