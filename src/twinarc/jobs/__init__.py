"""Running a job: its input in shards, one worker function, executors, and sinks."""
