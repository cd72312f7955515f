"""What the plots have in common."""

from matplotlib.axes import Axes

from face3dx.display import plain

BLUE, ORANGE, GREY = "#0b62a4", "#d55e00", "#8b98a5"  # also distinct to the colour-blind
LONGEST_LABEL = 22  # characters


def axes_or_current(ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot  # only here, since it opens windows

        return pyplot.gca()
    return ax


def chart(ax: Axes | None, xlabel: str = "", ylabel: str = "") -> Axes:
    ax = axes_or_current(ax)
    ax.set(xlabel=xlabel, ylabel=ylabel, axisbelow=True)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="#e3e7eb")
    return ax


def literal(name: str) -> str:
    """A user's text as a label: never a formula, and never so long that it squeezes the plot."""
    text, half = plain(name), LONGEST_LABEL // 2
    if len(text) > LONGEST_LABEL:
        text = f"{text[:half]}…{text[1 - half :]}"
    return text.replace("$", r"\$")
