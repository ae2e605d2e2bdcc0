"""From the columns of a schema to the matrix that a model multiplies."""
