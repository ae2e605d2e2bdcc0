"""Data in memory: attributes, rows and labels."""
