"""Help with finishing a sheet: safe fills, what to ask next, the answers, and mistaken labels."""
