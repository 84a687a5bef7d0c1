-- For a small backtest, the memory that it takes on one thread. A trainer runs such a job beside those that fill its
-- slots. It is null for any other job.
ALTER TABLE jobs ADD small_bytes double precision;
