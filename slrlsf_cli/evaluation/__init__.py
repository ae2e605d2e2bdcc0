"""Metrics, and the checks that keep them honest."""
