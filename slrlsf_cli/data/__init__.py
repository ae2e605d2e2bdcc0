"""Data in memory: tables, labels and schemas."""
