"""What was found in a sheet where some column holds ticks."""

from dataclasses import dataclass

from ..arrays import Array


@dataclass(frozen=True, eq=False)
class Ticks:
    evidence: Array
    """For each cell, log P(cell | present)/P(cell | absent), given the rest of its row."""
    posterior: Array
    """For each cell of a column of ticks, the probability of its label."""
    passed_over: Array
    """For each cell, whether it is empty although someone who ticked that label looked at its row."""
    ticked: Array
    """For each column, the chance that it holds ticks."""
    ticked_share: Array
    """For each column, the share of what applies that was ticked, where someone looked."""
    closed: Array
    """For each column, the number of rows in which it was not in use, besides the untouched ones."""
    untouched: Array
    """For each row, the chance that nobody looked at it."""
    n_reviewed: int
    one_tick: float
    """The chance that rows were given just one of their labels."""
    at_least_one: float
    """The share of rows without any label that is ruled out."""
    informative: bool
    """Whether the features say enough to tell how much was missed."""

    @property
    def columns(self) -> Array:
        """Those that more likely hold ticks than not."""
        return self.ticked > 0.5
