"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from face3dx.errors import InputError

DatasetPath = Annotated[
    Path, Argument(metavar="DATASET", help="A manifest, or a folder with a folder per subject.")
]
TrainingSet = Annotated[
    Path | None, Option("--train", metavar="DATASET", help="Learn from these other people.")
]
Embeddings = Annotated[
    list[str] | None,
    Option(metavar="NAME=FILE", help="An expert from an .npz of vectors keyed by scan path."),
]
PresetName = Annotated[
    str | None, Option("--preset", metavar="NAME", help="default, 2005, 2008, 2008-lda or icp.")
]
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


def embedding_files(given: list[str] | None) -> dict[str, Path]:
    pairs = [text.partition("=") for text in given or ()]
    files = {name: Path(file) for name, _, file in pairs if name and file}
    if len(files) < len(pairs):
        raise InputError("--embeddings takes NAME=FILE.npz, with a new name each time")
    return files
