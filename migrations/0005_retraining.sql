-- Each entry of a retraining schedule, as a server last found it. Any server can then report on it.
CREATE TABLE retraining (
    name text PRIMARY KEY,
    months integer NOT NULL,
    job_id bigint REFERENCES jobs, -- the last that it queued
    problem text NOT NULL, -- why it cannot queue the next; empty if nothing is wrong
    checked_at timestamptz NOT NULL DEFAULT now()
);
