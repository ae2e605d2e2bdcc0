"""From attributes to the matrix that a model multiplies."""
