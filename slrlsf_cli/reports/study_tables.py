"""A comparison as tables."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..arrays import Array
from ..errors import require_choice
from ..experiments.comparison import Comparison, Spread, Standing
from ..options import checked_number
from .names import Names
from .tables import spelled
from .text_table import DIGIT_SPACE, TextTable, figure

ROWS = ("both", "set", "rate")
_EXTRAS = ("std", "rank")


@dataclass(frozen=True, kw_only=True)
class Layout:
    by: str = "both"
    """What has a row or a panel of its own. The other is averaged over."""
    digits: int = 4
    cells: Sequence[str] = _EXTRAS
    """What stands beside each mean."""
    names: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require_choice("`by`", self.by, ROWS)
        checked_number("`digits`", self.digits, 0, 15)
        for name in self.cells:
            require_choice("`cells`", name, ("mean", *_EXTRAS))


class _Line(NamedTuple):
    dataset: str
    rate: str
    spread: Spread


def tabulate(
    comparison: Comparison,
    format: str = "table",
    *,
    by: str = "both",
    digits: int = 4,
    cells: Sequence[str] = _EXTRAS,
    names: Mapping[str, str] | None = None,
) -> str:
    """The tables of `slrlsf compare`, as plain text, "markdown" or "latex"."""
    layout = Layout(by=by, digits=digits, cells=cells, names=names or {})
    return spelled(comparison_tables(comparison, layout, typeset=format == "latex"), format)


def comparison_tables(comparison: Comparison, layout: Layout, typeset: bool) -> list[TextTable]:
    names = Names(comparison.grid, typeset, layout.names)
    return [table for metric in comparison.shown for table in metric_tables(comparison, metric, layout, names)]


def metric_tables(comparison: Comparison, metric: str, layout: Layout, names: Names) -> Iterator[TextTable]:
    yield _results(comparison, metric, layout, names)
    if comparison.control is not None:
        yield _against_control(comparison, metric, names)


def _results(comparison: Comparison, metric: str, layout: Layout, names: Names) -> TextTable:
    standing = comparison.standings[metric]
    has_rates = len(standing.measured.rates) > 1 and layout.by != "set"
    n_heads = 1 + (has_rates and layout.by == "both")
    rows: list[list[str]] = []
    groups = _groups(standing, names.datasets, layout.by, comparison.pool_rates)
    rank_width = max(len(_rank(rank)) for group in groups for line in group for rank in line.spread.rank)
    best, rules = set(), set()
    for group in groups:
        if len(group) > 1 or group[0].dataset == "mean":
            rules.add(len(rows))
        for k, (dataset, rate, spread) in enumerate(group):
            heads = ["" if k else dataset, rate] if n_heads == 2 else [rate if has_rates else dataset]
            best |= {(len(rows), n_heads + int(j)) for j in spread.best.nonzero()[0]}
            ranks = (_rank(rank).rjust(rank_width, DIGIT_SPACE) for rank in spread.rank.tolist())
            figures = zip(spread.mean.tolist(), spread.std.tolist(), ranks, strict=True)
            rows.append([*heads, *(_cell(mean, std, rank, layout) for mean, std, rank in figures)])
    mean_ranks = (figure(rank, 2) for rank in standing.test.mean_ranks.tolist())
    rules.add(len(rows))
    rows.append(["mean rank", *[""] * (n_heads - 1), *mean_ranks])
    header = ["data set", "rate"] if n_heads == 2 else ["rate" if has_rates else "data set"]
    title, footer = _caption(comparison, metric, layout, names), _friedman(standing, comparison)
    return TextTable(title, [*header, *names.contenders], rows, best, footer, n_heads, rules - {0})


def _groups(standing: Standing, datasets: list[str], by: str, pool_rates: bool) -> list[list[_Line]]:
    """The lines of each data set, and those of their mean."""
    values, rates = standing.measured.values, [f"{rate:g}" for rate in standing.measured.rates]

    def lines(name: str, by_rate: Array, with_all: bool) -> list[_Line]:
        each, overall = list(zip(rates, by_rate, strict=True)), [("all", by_rate.mean(axis=0))]
        shown = overall if len(rates) == 1 or by == "set" else each + overall * with_all
        return [_Line(name, rate, Spread.of(by_fold, standing.measured)) for rate, by_fold in shown]

    # The line for all rates is the one that the tests rank, unless they pool the rates.
    groups = [lines(name, own, not pool_rates) for name, own in zip(datasets, values, strict=True)]
    if len(datasets) == 1:
        return groups
    return [*([] if by == "rate" else groups), lines("mean", values.mean(axis=0), True)]


def _rank(rank: float) -> str:
    return f"({rank:g})"


def _cell(mean: float, std: float, rank: str, layout: Layout) -> str:
    text = figure(mean, layout.digits)
    if "std" in layout.cells and not math.isnan(std):
        text += f" ± {figure(std, layout.digits)}"
    return f"{text} {rank}" if "rank" in layout.cells else text


def _caption(comparison: Comparison, metric: str, layout: Layout, names: Names) -> str:
    grid, measured = comparison.grid, comparison.standings[metric].measured
    n_folds, rates = measured.values.shape[2], ", ".join(f"{rate:g}" for rate in measured.rates)
    shown = "mean" + " ± standard deviation" * ("std" in layout.cells and n_folds > 1)
    shown += f" of {n_folds} runs" * (n_folds > 1) + " (rank)" * ("rank" in layout.cells)
    facts = [
        f"missing rate{'s' * (len(measured.rates) > 1)} {rates}",
        f"averaged over {len(grid.datasets)} data sets" * (layout.by == "rate" and len(grid.datasets) > 1),
        grid.scheme and f"{grid.scheme} scheme",
        grid.convention and f"{grid.convention} convention",
        names.params(grid.shared),
    ]
    return f"{names.metric(metric)}: {'; '.join(filter(None, [shown, *facts]))}"


def _friedman(standing: Standing, comparison: Comparison) -> str:
    test = standing.test
    if test.p_value is None:
        return f"The Friedman test needs at least two {'data sets' if test.n < 2 else 'methods'}."
    statistic = "all rankings agree" if test.friedman_f is None else f"F = {test.friedman_f:.2f}"
    verdict = f"Nemenyi critical difference at {comparison.alpha:g}: {test.critical_difference:.2f}."
    if not test.significant:
        verdict = f"It finds no difference at {comparison.alpha:g}."
    return f"Friedman test, N = {test.n}: {statistic}, p = {test.p_value:.2g}. {verdict}"


def _against_control(comparison: Comparison, metric: str, names: Names) -> TextTable:
    standing, contenders = comparison.standings[metric], names.contenders
    assert standing.against_control and comparison.control is not None
    control, rows = contenders[comparison.control], []
    for j, own in standing.against_control.others.items():
        verdict = ("better" if own.rank_difference > 0 else "worse") if own.bonferroni_dunn else "no difference"
        record, p_values = f"{own.wins}/{own.ties}/{own.losses}", (f"{p:.2g}" for p in (own.wilcoxon_p, own.holm_p))
        rows.append([contenders[j], record, *p_values, f"{own.rank_difference:+.2f}", verdict])
    best = {(i, 3) for i, own in enumerate(standing.against_control.others.values()) if own.holm_p < comparison.alpha}
    footer = (
        f"Wins, leads and verdicts are those of {control}, over N = {standing.test.n}. A corrected p under "
        f"{comparison.alpha:g} is marked. Bonferroni-Dunn critical difference: "
        f"{standing.against_control.critical_difference:.2f}"
        f"{'' if standing.test.significant else ', but the Friedman test finds no difference'}."
    )
    if (least := 2.0 ** (1 - standing.test.n)) >= comparison.alpha:
        footer += f" With so few data sets, no Wilcoxon p can be under {least:g}."
    header = ["against", "win/tie/loss", "Wilcoxon p", "Holm p", "lead in rank", "Bonferroni-Dunn"]
    return TextTable(f"{names.metric(metric)}: {control} against each other method", header, rows, best, footer)
