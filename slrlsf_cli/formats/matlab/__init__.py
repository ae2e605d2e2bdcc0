"""MATLAB files, as multi-label papers keep their data."""
