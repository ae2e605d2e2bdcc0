"""The one path from a data set to soft labels or a model."""
