"""Which experts err together, and how many are worth fusing (2008, figures 9 and 10)."""

import numpy as np
from matplotlib.axes import Axes

from face3dx.errors import InputError
from face3dx.evaluation import Evaluation
from face3dx.evaluation.ensembles import Selection
from face3dx.reporting.style import GREY, axes_or_current, chart, literal

MARKERS = "os^DvPX*"


def plot_diversity(result: Evaluation | Selection, ax: Axes | None = None) -> Axes:
    """Draw experts that miss the same probes close together. Each cluster has its own marker.

    Parameters
    ----------
    result : Evaluation, or a value of `Study.selection`
        From `evaluate` or `study`.
    ax : matplotlib Axes, optional
        By default, the current ones.

    Returns
    -------
    matplotlib Axes
    """
    selection, ax = _selection(result), axes_or_current(ax)
    places, clusters = np.array(selection["diversity_map"]), selection["clusters"]
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    reach = 1.1 * max(np.abs(places).max(), 0.05)
    # Experts often coincide, so their names stand in a column on each side.
    halves = np.array_split(np.argsort(places[:, 0], kind="stable"), 2)
    for side, experts in zip((-1, 1), halves, strict=True):
        heights = np.linspace(-reach, reach, 2 * len(experts) + 1)[1::2]
        for expert, height in zip(
            sorted(experts, key=lambda e: places[e, 1]), heights, strict=True
        ):
            (x, y), cluster, edge = places[expert], clusters[expert], side * 1.1 * reach
            ax.plot([x, edge], [y, height], color=GREY, linewidth=0.5, zorder=1, clip_on=False)
            ax.scatter(x, y, s=45, color=f"C{cluster}", marker=MARKERS[cluster % len(MARKERS)])
            name, align = literal(selection["experts"][expert]), "left" if side > 0 else "right"
            ax.text(1.02 * edge, height, name, ha=align, va="center", fontsize="small")
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal", xticks=[], yticks=[])
    ax.spines[:].set_color("#e3e7eb")
    return ax


def plot_best_n(result: Evaluation | Selection, ax: Axes | None = None) -> Axes:
    """Draw rank-1 as the experts join the fusion, from the best alone to the weakest.

    Parameters
    ----------
    result : Evaluation, or a value of `Study.selection`
        From `evaluate` or `study`.
    ax : matplotlib Axes, optional
        By default, the current ones.

    Returns
    -------
    matplotlib Axes
    """
    selection = _selection(result)
    ax = chart(ax, ylabel=f"Rank-1 (%) by {selection['best_n_rule']}")
    counts = range(1, len(selection["best_n"]) + 1)
    ax.plot(counts, 100 * np.array(selection["best_n"]), marker="o", clip_on=False)
    names = [f"{n}: {literal(name)}" for n, name in enumerate(selection["best_first"], 1)]
    ax.set_xticks(counts, names, rotation=-60, ha="left", rotation_mode="anchor", fontsize="small")
    ax.set_ylim(max(0, ax.dataLim.ymin - 2), min(100, ax.dataLim.ymax + 2))
    return ax


def _selection(result: Evaluation | Selection) -> Selection:
    selection = result.selection if isinstance(result, Evaluation) else result
    if selection is None:
        raise InputError("this plot needs an expert that took part in every fold")
    return selection
