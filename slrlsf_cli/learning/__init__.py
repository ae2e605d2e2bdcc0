"""What every method shares: the task, its problems, tuning and thresholds."""
