"""The formats of data files. `registry` lists them."""
