"""Rank-1 side by side: by expert, by rule and by condition."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from face3dx.arrays import as_choice
from face3dx.evaluation import Evaluation
from face3dx.reporting.style import BLUE, GREY, chart, literal
from face3dx.scans.tables import as_key


def plot_experts(result: Evaluation, ax: Axes | None = None) -> Axes:
    """Draw the rank-1 of each expert alone, the best first, under that of their fusion.

    Parameters
    ----------
    result : Evaluation
        From `evaluate`.
    ax : matplotlib Axes, optional
        By default, the current ones.

    Returns
    -------
    matplotlib Axes
    """
    return _against_fused(result, result.experts, ax)


def plot_rules(result: Evaluation, ax: Axes | None = None) -> Axes:
    """Draw the rank-1 of other rules with equal weights, under that of the preset's own fusion.

    Parameters
    ----------
    result : Evaluation
        From `evaluate`.
    ax : matplotlib Axes, optional
        By default, the current ones.

    Returns
    -------
    matplotlib Axes
    """
    return _against_fused(result, result.rules, ax)


def plot_condition(result: Evaluation, column: str, ax: Axes | None = None) -> Axes:
    """Draw rank-1 for each value of a column, with its count of probes and its 95% interval.

    Parameters
    ----------
    result : Evaluation
        From `evaluate`.
    column : str
        Of the manifest: a key of `result.conditions`.
    ax : matplotlib Axes, optional
        By default, the current ones.

    Returns
    -------
    matplotlib Axes
    """
    groups = result.conditions[as_choice(as_key(column), "the column", result.conditions)]
    rates, low, high = np.array([list(vars(group.rank1).values()) for group in groups.values()]).T
    names = [f"{literal(name) or '(empty)'} ({group.probes})" for name, group in groups.items()]
    ax = _bars(names, list(rates), [GREY] * len(groups), ax)
    ax.hlines(range(len(groups)), 100 * low, 100 * high, color="black", linewidth=1.2)
    return ax


def _against_fused(result: Evaluation, rates: Mapping[str, float], ax: Axes | None) -> Axes:
    order = sorted(rates, key=rates.__getitem__, reverse=True)
    return _bars(
        ["Fused by the preset", *map(literal, order)],
        [result.rank1, *(rates[name] for name in order)],
        [BLUE] + [GREY] * len(order),
        ax,
    )


def _bars(names: list[str], rates: list[float], colors: list[str], ax: Axes | None) -> Axes:
    ax = chart(ax, "Rank-1 (%)")
    ax.barh(range(len(names)), 100 * np.array(rates), height=0.7, color=colors)
    ax.set_yticks(range(len(names)), names)
    for row, rate in enumerate(rates):
        ax.annotate(
            f"{100 * rate:.1f}",
            (100, row),
            (32, 0),
            textcoords="offset points",
            ha="right",
            va="center",
        )
    ax.set(xlim=(0, 100), ylim=(len(names) - 0.4, -0.6))
    ax.tick_params(left=False)
    ax.yaxis.grid(False)
    return ax
