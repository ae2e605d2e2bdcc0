"""What the methods share: the task, its problems, the prior and tuning."""
