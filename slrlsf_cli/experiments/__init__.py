"""Cross-validated studies and their comparison."""
