"""Scripts that run among the peers' packages, with the Python baselines importable."""
