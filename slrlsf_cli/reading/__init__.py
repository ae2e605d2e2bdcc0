"""What the cells of a sheet mean, and how a later table is read through a schema. Nothing here opens a file."""
