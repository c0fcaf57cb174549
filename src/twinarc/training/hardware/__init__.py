"""The processors and processes that a run uses."""
