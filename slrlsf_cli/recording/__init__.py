"""How cells come to be recorded, and so what an empty one means. Arrays in, arrays out. See docs/blanks.md."""
