"""Sentence encoders: their files, their inference, and a cache of their results. Needs the `embed` extra."""
