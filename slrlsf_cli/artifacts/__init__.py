"""Models, soft labels and predictions in files. docs/formats.md lists the fields."""
