"""How the fused scores rank people, and how they tell a match from a stranger."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator
from scipy.special import ndtr, ndtri

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.evaluation import Evaluation
from face3dx.evaluation.metrics import Roc
from face3dx.evaluation.verification import fused_distances
from face3dx.reporting.style import BLUE, ORANGE, chart

DET_TICKS = np.array([1e-4, 1e-3, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95])
BINS = 50


def plot_cmc(result: Evaluation, ax: Axes | None = None, **style: Any) -> Axes:
    """Draw the share of probes whose subject is among the first k.

    Parameters
    ----------
    result : Evaluation
        From `evaluate`.
    ax : matplotlib Axes, optional
        By default, the current ones.
    **style
        As for `Axes.plot`.

    Returns
    -------
    matplotlib Axes
    """
    ax = chart(ax, "Rank", "Probes identified (%)")
    rates = 100 * np.array(result.cmc)
    style = {"marker": "." if len(rates) <= 40 else "", "clip_on": False} | style
    ax.plot(np.arange(1, len(rates) + 1), rates, **style)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    ax.set_ylim(max(0, min(ax.dataLim.ymin - 2, 95)), 100)
    return ax


def plot_det(result: Evaluation, ax: Axes | None = None, **style: Any) -> Axes:
    """Draw false rejects against false accepts, on normal-deviate axes. A dot marks equal error.

    Parameters
    ----------
    result : Evaluation
        From `evaluate`.
    ax : matplotlib Axes, optional
        By default, the current ones.
    **style
        As for `Axes.plot`.

    Returns
    -------
    matplotlib Axes
    """
    genuine, impostor = _distances(result)
    roc = Roc.of(genuine, impostor)
    ax = chart(ax, "False accepts (%)", "False rejects (%)")
    # A rate of 0 is infinitely far on these axes, so it is drawn at half of one error.
    floors = [min(0.5 / len(pairs), 0.008) for pairs in (impostor, genuine)]
    rates = np.c_[np.r_[roc.false_accept, 1], np.r_[roc.false_reject, roc.false_reject[-1]]]
    (line,) = ax.plot(*100 * rates.clip(floors, 0.999).T, **style)
    ax.plot(*100 * np.maximum(roc.equal_error_rate, floors), "o", color=line.get_color())

    scale = (lambda rate: ndtri(np.clip(rate / 100, 1e-9, 1 - 1e-9)), lambda z: 100 * ndtr(z))
    ax.set_xscale("function", functions=scale)
    ax.set_yscale("function", functions=scale)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(100 * DET_TICKS, [f"{100 * rate:g}" for rate in DET_TICKS])
        axis.set_minor_locator(NullLocator())
    left, bottom = 0.8 * np.maximum(ax.dataLim.min, 0.001)
    end = 60 if roc.equal_error_rate < 0.4 else 98
    ax.set(xlim=(left, end), ylim=(bottom, end))
    return ax


def plot_distributions(result: Evaluation, ax: Axes | None = None) -> Axes:
    """Draw the fused scores of genuine and impostor pairs. Higher is more alike.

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
    genuine, impostor = (-distances[np.isfinite(distances)] for distances in _distances(result))
    edges = np.histogram_bin_edges(np.r_[genuine, impostor], BINS)
    ax = chart(ax, "Fused score", "Pairs of that kind (%)")
    for name, scores, color in (("Impostor", impostor, ORANGE), ("Genuine", genuine, BLUE)):
        shares = 100 * np.histogram(scores, edges)[0] / max(len(scores), 1)
        ax.stairs(
            shares, edges, fill=True, color=color, alpha=0.6, label=f"{name}: {len(scores):,}"
        )
    # Impostors crowd into a few bins, and the errors are in the tails.
    ax.set_yscale("function", functions=(lambda y: np.sqrt(np.maximum(y, 0)), np.square))
    ax.set_yticks([tick for tick in (0, 1, 2, 5, 10, 25, 50, 100) if tick <= 1.1 * ax.dataLim.ymax])
    ax.set_ylim(0, 1.1 * ax.dataLim.ymax)
    ax.legend(
        frameon=False,
        ncols=2,
        loc="lower center",
        bbox_to_anchor=(0.45, 0.98),
        fontsize="small",
        handlelength=1,
        columnspacing=1,
    )
    return ax


def _distances(result: Evaluation) -> tuple[Array, Array]:
    genuine, impostor = fused_distances(result.scores.trials)
    if not len(genuine) or not len(impostor):
        raise InputError("this plot needs scored pairs of one person, and of two people")
    return genuine, impostor
