"""Plots and pictures as data: addresses. In an <img>, an SVG can neither run nor fetch anything."""

import base64
import io
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from face3dx.reporting.style import BLUE, ORANGE

NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
STYLE: Any = {
    "svg.fonttype": "none",  # the file is smaller, and the browser's fonts know more scripts
    "svg.hashsalt": "face3dx",  # so that the same result gives the same bytes
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "axes.prop_cycle": cycler(
        color=[BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333", "#7b3294"]
    ),
}


def as_svg(
    plot: Callable[..., object], *arguments: object, width: float = 4.6, height: float = 3.4
) -> str:
    """Sizes are in inches. Any wider, and the text would be too small on a phone."""
    file = io.BytesIO()
    with matplotlib.style.context(STYLE, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure((width, height), layout="constrained")
        plot(*arguments, figure.subplots())
        figure.savefig(
            file, format="svg", metadata=NO_METADATA, bbox_inches="tight", pad_inches=0.05
        )
    return _address("svg+xml", file)


def as_jpeg(plot: Callable[..., object], *arguments: object) -> str:
    file = io.BytesIO()
    with matplotlib.style.context(STYLE, after_reset=True):
        figure = Figure((2, 2.56), dpi=110)
        plot(*arguments, figure.add_axes((0, 0, 1, 1)))
        figure.savefig(file, format="jpeg", pil_kwargs={"quality": 88})
    return _address("jpeg", file)


def _address(kind: str, file: io.BytesIO) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
