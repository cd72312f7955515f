"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

DatasetPath = Annotated[
    Path, Argument(metavar="DATASET", help="A manifest, or a folder with a folder per subject.")
]
PresetName = Annotated[str | None, Option("--preset", metavar="NAME", help="The experts to use.")]
ModelFile = Annotated[Path | None, Option("--model", metavar="FILE", help="A trained model.")]
JsonFile = Annotated[
    str | None, Option("--json", metavar="FILE", help="Write the result as JSON; - is stdout.")
]
Jobs = Annotated[int, Option("--jobs", metavar="N", help="Threads; -1 is every core.")]

Color = Annotated[Path | None, Option(metavar="FILE", help="The colour image of a depth image.")]
Intrinsics = Annotated[Path | None, Option(metavar="FILE", help="The camera of depth images.")]
Landmarks = Annotated[Path | None, Option(metavar="FILE", help="A table of name, x, y, z.")]
DepthScale = Annotated[float, Option(metavar="MM", help="Millimetres per count in depth images.")]
Unit = Annotated[str | None, Option("--unit", metavar="UNIT", help="mm, cm or m; else worked out.")]
ShapeOnly = Annotated[bool, Option("--shape-only", help="Ignore colour.")]
NoLandmarks = Annotated[bool, Option("--no-landmarks", help="Ignore landmark files.")]


def reading_options(given: dict[str, Any]) -> dict[str, Any]:
    """The options of `read_scan`, from a command's arguments."""
    return {
        "color": False if given["shape_only"] else given["color"],
        "landmarks": False if given["no_landmarks"] else given["landmarks"],
    } | {name: given[name] for name in ("intrinsics", "depth_scale", "unit")}
