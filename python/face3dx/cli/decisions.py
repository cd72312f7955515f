"""The commands that decide."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from click import argument, command, option

import face3dx as fx
from face3dx.cli import options as o
from face3dx.cli.gallery_commands import existing
from face3dx.cli.network import suggest_network
from face3dx.rates import DEFAULT_RATE

if TYPE_CHECKING:
    from face3dx.gallery import Result
    from face3dx.scans import ScanFile

attempt = argument(
    "scans",
    nargs=-1,
    required=True,
    type=Path,
    metavar="SCAN...",
    help="One scan, or several frames of one attempt.",
)
rate_for_once = o.rate_option("For this decision alone; 0.01 is 1%.")


@command
@o.gallery
@attempt
@rate_for_once
@o.jobs
@o.json_file
@o.reads_scans
def identify(
    reading: dict[str, Any],
    gallery: Path,
    scans: Sequence[Path],
    rate: float | None,
    jobs: int,
    json_file: str | None,
) -> None:
    """Say who this is. Exits with 0 for a match, and otherwise with 1."""
    _decide(gallery, None, o.scan_files(scans, reading), rate, jobs, json_file)


@command
@o.gallery
@o.subject
@attempt
@rate_for_once
@o.jobs
@o.json_file
@o.reads_scans
def verify(
    reading: dict[str, Any],
    gallery: Path,
    subject: str,
    scans: Sequence[Path],
    rate: float | None,
    jobs: int,
    json_file: str | None,
) -> None:
    """Say whether this is the subject. Exits with 0 for a match, and otherwise with 1."""
    _decide(gallery, subject, o.scan_files(scans, reading), rate, jobs, json_file)


@command
@argument("first", type=Path, metavar="A", help="A scan.")
@argument("second", type=Path, metavar="B", help="Another scan.")
@o.model
@rate_for_once
@option("--picture", type=Path, metavar="FILE.png", help="Draw both faces, and where they differ.")
@o.json_file
@o.reads_scans
def compare(
    reading: dict[str, Any],
    first: Path,
    second: Path,
    model: Path | None,
    rate: float | None,
    picture: Path | None,
    json_file: str | None,
) -> None:
    """Say whether two scans show one person. Exits with 0 for a match, and otherwise with 1."""
    from face3dx.cli import terminal
    from face3dx.matching import as_model

    terminal.check_json_output(json_file, picture)
    if picture:
        from face3dx import reporting

        reporting.check_picture_output(picture)
    with terminal.working():
        given = as_model(model)
        a, b = (fx.register(file, given) for file in o.scan_files([first, second], reading))
        result = fx.compare(a, b, rate or DEFAULT_RATE, given)
    if picture:
        score = "" if result.score is None else f", with a score of {result.score:.2f}"
        title = result.decision.capitalize() + score
        reporting.save_picture(reporting.comparison_figure(a, b, title), picture)
    _answer(result, json_file)


def _decide(
    path: Path,
    claimed: str | None,
    frames: list[ScanFile],
    rate: float | None,
    jobs: int,
    json_file: str | None,
) -> None:
    from face3dx.cli import terminal

    terminal.check_json_output(json_file, path)
    with terminal.working():
        gallery = existing(path, jobs)
        if claimed is None:
            result = gallery.identify(frames, false_match_rate=rate)
        else:
            result = gallery.verify(claimed, frames, rate)
    if len(frames) > 1:
        terminal.tell(f"The {len(frames)} scans were taken as frames of one person.")
    _answer(result, json_file)


def _answer(result: Result, json_file: str | None) -> None:
    from face3dx.cli import terminal

    if terminal.deliver(result.as_dict(), json_file):
        terminal.show(result.summary())
    suggest_network(result.experts)
    if not result:
        sys.exit(1)
