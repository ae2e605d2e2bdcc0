"""ARFF, Weka's text format. docs/formats.md gives the grammar."""
