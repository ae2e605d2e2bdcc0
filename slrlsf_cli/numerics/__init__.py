"""The optimisation: operators, losses, penalties and the solver. Arrays in, arrays out."""
