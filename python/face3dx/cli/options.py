"""Arguments and options that several commands share."""

from collections.abc import Callable, Container, Sequence
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

from click import argument, option

from face3dx.errors import InputError
from face3dx.rates import as_rate

if TYPE_CHECKING:
    from face3dx.scans import ScanFile

Command = Callable[..., None]

dataset = argument(
    "dataset", type=Path, help="A manifest, a folder per subject, or a database's tree."
)
gallery = argument("gallery", type=Path, help="The gallery's file.")
subject = argument("subject", help="An enrolled name.")
training_set = option(
    "--train", type=Path, metavar="DATASET", help="Learn from these other people."
)
embeddings = option(
    "--embeddings",
    multiple=True,
    metavar="NAME=FILE",
    help="An expert from an .npz of vectors keyed by scan path.",
)
preset = option("--preset", metavar="NAME", help="default, 2005, 2008, 2008-lda or icp.")
model = option("--model", type=Path, metavar="FILE", help="A trained model.")
json_file = option(
    "--json", "json_file", metavar="FILE", help="Write the result as JSON; - is stdout."
)
report = option(
    "--report", type=Path, metavar="FILE.html", help="Write a page of plots and tables."
)
faces = option("--faces", is_flag=True, help="Draw the faces of the worst misses in the report.")
scheduler = option("--scheduler", metavar="ADDRESS", help="Send the scans to this Dask cluster.")
jobs = option("--jobs", default=-1, metavar="N", help="Threads; -1 is every core.")

READING = {
    "shape_only": option("--shape-only", is_flag=True, help="Ignore colour."),
    "no_landmarks": option("--no-landmarks", is_flag=True, help="Ignore landmark files."),
    "color": option("--color", type=Path, metavar="FILE", help="An image or a texture."),
    "intrinsics": option("--intrinsics", type=Path, metavar="FILE", help="The depth camera."),
    "landmarks": option(
        "--landmarks", type=Path, metavar="FILE", help="CSV, .lm3, .pp, .mrk.json or .fcsv."
    ),
    "depth_scale": option(
        "--depth-scale",
        type=float,
        metavar="MM",
        help="Millimetres per count; by default the camera's, or 1.",
    ),
    "unit": option(
        "--unit", metavar="mm|cm|m|MM", help="Or the millimetres in it. By default, worked out."
    ),
}


def rate_option(description: str) -> Callable[[Command], Command]:
    return option(
        "--false-match-rate",
        "rate",
        type=float,
        metavar="RATE",
        callback=_checked_rate,
        help=description,
    )


def _checked_rate(_context: object, _option: object, rate: float | None) -> float | None:
    return None if rate is None else as_rate(rate)


def reads_scans(command: Command, without: Container[str] = ()) -> Command:
    """Give a command the options of `read_scan`, which it gets as its first argument."""

    @wraps(command)
    def with_options(**given: Any) -> None:
        reading = {name: given.pop(name, None) for name in READING}
        for flag, ignored in (("shape_only", "color"), ("no_landmarks", "landmarks")):
            if reading.pop(flag):
                reading[ignored] = False
        command(reading, **given)

    for name in reversed(READING):
        if name not in without:
            READING[name](with_options)
    return with_options


reads_recordings = partial(reads_scans, without=("color", "landmarks"))  # of one frame


def scan_files(paths: Sequence[Path], reading: dict[str, Any]) -> list[ScanFile]:
    from face3dx.scans import ScanFile

    for name in ("color", "landmarks"):
        if reading[name] and len(paths) > 1:
            raise InputError(
                f"one --{name} file cannot serve several scans. Put each beside its scan."
            )
    return [ScanFile(path, reading) for path in paths]


def embedding_files(given: Sequence[str]) -> dict[str, Path]:
    pairs = [text.partition("=") for text in given]
    files = {name: Path(file) for name, _, file in pairs if name and file}
    if len(files) < len(pairs):
        raise InputError("--embeddings takes NAME=FILE.npz, with a new name each time")
    return files
