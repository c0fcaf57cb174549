"""A training run's folder: starting, resuming and locking it."""
