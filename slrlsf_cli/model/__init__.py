"""A fitted model, its parts, and what is done with one."""
