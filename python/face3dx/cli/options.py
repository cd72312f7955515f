"""Arguments and options that several commands share."""

from collections.abc import Callable, Container
from functools import partial, wraps
from inspect import Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from face3dx.errors import InputError

if TYPE_CHECKING:
    from face3dx.scans import ScanFile

DatasetPath = Annotated[
    Path,
    Argument(metavar="DATASET", help="A manifest, a folder per subject, or a database's tree."),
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
ReportFile = Annotated[
    Path | None, Option("--report", metavar="FILE.html", help="Write a page of plots and tables.")
]
Faces = Annotated[bool, Option("--faces", help="Draw the faces of the worst misses in the report.")]
Scheduler = Annotated[
    str | None,
    Option("--scheduler", metavar="ADDRESS", help="Send the scans to this Dask cluster."),
]
Jobs = Annotated[int, Option("--jobs", metavar="N", help="Threads; -1 is every core.")]


def rate_option(description: str) -> Any:
    return Option("--false-match-rate", metavar="RATE", callback=_checked_rate, help=description)


def _checked_rate(rate: float | None) -> float | None:
    if rate is None:
        return None
    from face3dx.matching.decisions import as_rate

    return as_rate(rate)


def _reading_options(
    shape_only: Annotated[bool, Option("--shape-only", help="Ignore colour.")] = False,
    no_landmarks: Annotated[bool, Option("--no-landmarks", help="Ignore landmark files.")] = False,
    color: Annotated[Path | None, Option(metavar="FILE", help="An image or a texture.")] = None,
    intrinsics: Annotated[Path | None, Option(metavar="FILE", help="The depth camera.")] = None,
    landmarks: Annotated[
        Path | None, Option(metavar="FILE", help="CSV, .lm3, .pp, .mrk.json or .fcsv.")
    ] = None,
    depth_scale: Annotated[
        float | None,
        Option(metavar="MM", help="Millimetres per count; by default the camera's, or 1."),
    ] = None,
    unit: Annotated[
        str | None,
        Option(metavar="mm|cm|m|MM", help="Or the millimetres in it. By default, worked out."),
    ] = None,
) -> dict[str, Any]:
    return {
        "color": False if shape_only else color,
        "landmarks": False if no_landmarks else landmarks,
        "intrinsics": intrinsics,
        "depth_scale": depth_scale,
        "unit": unit,
    }


def reads_scans(command: Callable[..., None], without: Container[str] = ()) -> Callable[..., None]:
    """Give a command the options of `read_scan`, which it gets as its first argument."""
    shared = {n: p for n, p in signature(_reading_options).parameters.items() if n not in without}
    parameters = [*list(signature(command).parameters.values())[1:], *shared.values()]

    @wraps(command)
    def with_options(**given: Any) -> None:
        command(_reading_options(**{name: given.pop(name) for name in shared}), **given)

    vars(with_options)["__signature__"] = Signature(parameters)
    with_options.__annotations__ = {p.name: p.annotation for p in parameters}
    return with_options


reads_recordings = partial(reads_scans, without=("color", "landmarks"))  # of one frame


def scan_files(paths: list[Path], reading: dict[str, Any]) -> list[ScanFile]:
    from face3dx.scans import ScanFile

    for name in ("color", "landmarks"):
        if reading[name] and len(paths) > 1:
            raise InputError(
                f"one --{name} file cannot serve several scans. Put each beside its scan."
            )
    return [ScanFile(path, reading) for path in paths]


def embedding_files(given: list[str] | None) -> dict[str, Path]:
    pairs = [text.partition("=") for text in given or ()]
    files = {name: Path(file) for name, _, file in pairs if name and file}
    if len(files) < len(pairs):
        raise InputError("--embeddings takes NAME=FILE.npz, with a new name each time")
    return files
