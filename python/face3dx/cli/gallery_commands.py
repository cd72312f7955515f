"""The commands that fill a gallery and look after it."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from click import argument, command, option

import face3dx as fx
from face3dx.cli import options as o
from face3dx.cli.network import suggest_network
from face3dx.rates import percent, too_few

if TYPE_CHECKING:
    from face3dx.batches import Failure
    from face3dx.gallery import Enrolment, Gallery

stored_rate = o.rate_option("0.01 is 1%. The gallery keeps it.")


@command
@o.gallery
@argument(
    "sources",
    nargs=-1,
    required=True,
    type=Path,
    metavar="DATASET | SCAN...",
    help="A dataset or, with --subject, scans or recordings.",
)
@option("--subject", metavar="NAME", help="Whose scans these are.")
@o.model
@stored_rate
@option("--force", is_flag=True, help="Even if unlike the subject's other scans.")
@o.jobs
@o.scheduler
@o.json_file
@o.reads_scans
def enroll(
    reading: dict[str, Any],
    gallery: Path,
    sources: Sequence[Path],
    subject: str | None,
    model: Path | None,
    rate: float | None,
    force: bool,
    jobs: int,
    scheduler: str | None,
    json_file: str | None,
) -> None:
    """Add people to a gallery, which is made if need be. Exits with 2 if a scan was not added."""
    from face3dx.batches import Failure
    from face3dx.cli import terminal
    from face3dx.scans.formats import READERS, suffix_of
    from face3dx.tracking.fusing import is_recording

    terminal.check_json_output(json_file, gallery)
    recordings = list(filter(is_recording, sources)) if subject is not None else []
    if subject is not None:
        scans = o.scan_files([path for path in sources if path not in recordings], reading)
        names = [subject] * len(scans)
    elif len(sources) > 1 or (
        (suffix_of(sources[0]) in READERS.keys() - {".csv", ".txt"} or is_recording(sources[0]))
        and sources[0].is_file()
    ):
        raise fx.InputError("name one dataset, or say whose scans these are with --subject NAME")
    else:
        data = fx.load_dataset(sources[0], **reading).for_enrolment()
        scans, names = data.scans.files, list(data.subjects)
    with terminal.working(scheduler):
        opened = fx.Gallery(gallery, model, n_jobs=jobs)
        results = opened.enroll_all(scans, names, force) if scans else []
        results += [_enrol_recording(opened, subject or "", r, reading, force) for r in recordings]
        if not all(isinstance(result, Failure) for result in results):
            _keep(opened, rate)
        state = _state(opened)

    done = [result for result in results if not isinstance(result, Failure)]
    failures = [result.message for result in results if isinstance(result, Failure)]
    if terminal.deliver(
        state | {"enrolled": list(map(asdict, done)), "failures": failures}, json_file
    ):
        added = sum(result.added for result in done)
        again = f" {len(done) - added} had been enrolled before." if added < len(done) else ""
        terminal.say(f"Scans added: {added}.{again}")
        if state["subjects"]:
            _say_state(state)
    if done and any(scan.color for scan in opened.scans(done[0].subject)):
        suggest_network(state["experts"])
    if failures:
        raise fx.InputError(f"{len(failures)} of {len(results)} scans were not enrolled")


@command("list")
@o.gallery
@o.json_file
def list_scans(gallery: Path, json_file: str | None) -> None:
    """List the enrolled people and their scans."""
    from face3dx.cli import terminal

    terminal.check_json_output(json_file, gallery)
    with terminal.working():
        opened = existing(gallery)
        scans, state = sorted(opened.scans(), key=lambda scan: scan.subject), _state(opened)
    if terminal.deliver(state | {"scans": list(map(asdict, scans))}, json_file):
        rows = [
            (
                s.subject,
                s.id,
                s.source or "",
                s.enrolled[:10],
                f"{s.quality.coverage:.0%}",
                "yes" if s.color else "no",
            )
            for s in scans
        ]
        terminal.show_table(["Subject", "Scan", "File", "Enrolled", "Seen", "Colour"], rows)
        for scan in (scan for scan in scans if scan.refused):
            terminal.say(f"Scan {scan.id} of {scan.subject} matches nobody: {scan.refused}")
        _say_state(state)


@command
@o.gallery
@o.subject
@option("--scan", type=int, metavar="ID", help="Only this scan, as list shows it.")
@o.json_file
def remove(gallery: Path, subject: str, scan: int | None, json_file: str | None) -> None:
    """Erase a person or a scan. What the gallery learned from it goes too."""
    from face3dx.cli import terminal

    terminal.check_json_output(json_file, gallery)
    with terminal.working():
        removed = existing(gallery).remove(subject, scan)
    if terminal.deliver({"subject": subject, "removed": removed}, json_file):
        terminal.say(f"Scans of {subject} erased: {len(removed)}. Any backups still hold them.")


@command
@o.gallery
@o.model
@stored_rate
@o.jobs
@o.json_file
def rebuild(
    gallery: Path, model: Path | None, rate: float | None, jobs: int, json_file: str | None
) -> None:
    """Make the templates again from the stored faces. A new model may be given."""
    from face3dx.cli import terminal

    terminal.check_json_output(json_file, gallery)
    with terminal.working():
        opened = existing(gallery, jobs)
        refused = opened.rebuild(model)
        _keep(opened, rate)
        state = _state(opened)
    if terminal.deliver(state | {"refused": list(map(asdict, refused))}, json_file):
        _say_state(state)


@command
@o.gallery
@argument("copy", type=Path, help="A new file.")
@o.json_file
def backup(gallery: Path, copy: Path, json_file: str | None) -> None:
    """Copy a gallery, even while it is in use."""
    from face3dx.cli import terminal
    from face3dx.storage import copies

    terminal.check_json_output(json_file, gallery, copy)
    copies.back_up(_made(gallery).absolute(), copy.absolute())
    if terminal.deliver({"gallery": str(gallery), "copy": str(copy)}, json_file):
        terminal.say(f"Copied to {copy}")


@command
@o.gallery
@argument("copy", type=Path, help="A backup, which stays in place.")
@o.json_file
def restore(gallery: Path, copy: Path, json_file: str | None) -> None:
    """Replace a gallery by a backup. That is checked first; the gallery may be damaged or lost."""
    from face3dx.cli import terminal
    from face3dx.storage import copies

    for file in (gallery, copy):
        terminal.check_json_output(json_file, file)
    with terminal.working():
        people = copies.restore(gallery.absolute(), copy.absolute())
    # Only on request, as the matcher takes longer to load than a gallery to copy.
    state = _state(fx.Gallery(gallery)) if json_file else {}
    if terminal.deliver(state | {"copy": str(copy)}, json_file):
        terminal.say(f"Restored from {copy}. People in {gallery}: {people}.")


@command
@o.gallery
@argument("new", required=False, type=float, metavar="[RATE]", help="0.01 is 1%.")
@o.json_file
def rate(gallery: Path, new: float | None, json_file: str | None) -> None:
    """Show the gallery's false-match rate, or change it for good."""
    from face3dx.cli import terminal

    terminal.check_json_output(json_file, gallery)
    _keep(opened := existing(gallery), new)
    if terminal.deliver(state := _state(opened), json_file):
        _say_state(state)


def _enrol_recording(
    gallery: Gallery, subject: str, path: Path, reading: dict[str, Any], force: bool
) -> Enrolment | Failure:
    from face3dx.batches import Failure
    from face3dx.errors import log

    try:
        return gallery.enroll(subject, fx.read_frames(path, **reading), force)
    except (fx.NoFaceError, fx.RefusedError) as error:
        log.warning("%s", error.about(path))
        return Failure(str(error))


def existing(path: Path, jobs: int = -1) -> Gallery:
    return fx.Gallery(_made(path), n_jobs=jobs)


def _made(path: Path) -> Path:
    from face3dx.storage.database import is_unmade

    if is_unmade(path):
        raise fx.InputError("there is no such gallery. `face3dx enroll` makes one.").about(path)
    return path


def _keep(gallery: Gallery, rate: float | None) -> None:
    """Only once a command has worked, so that a slip cannot leave the gallery less strict."""
    from face3dx.cli import terminal

    if rate is not None and rate != gallery.false_match_rate:
        gallery.false_match_rate = rate
        terminal.tell(f"The gallery's false-match rate is now {percent(rate)}.")


def _state(gallery: Gallery) -> dict[str, Any]:
    return {
        "gallery": str(gallery.path),
        "subjects": gallery.subjects(),
        "false_match_rate": gallery.false_match_rate,
        "lowest_rate": gallery.lowest_rate,
        "experts": gallery.experts,
    }


def _say_state(state: dict[str, Any]) -> None:
    from face3dx.cli import terminal
    from face3dx.presets.default import NETWORK

    rate, lowest = state["false_match_rate"], state["lowest_rate"]
    terminal.say(f"People in {state['gallery']}: {len(state['subjects'])}.")
    if NETWORK.name in state["experts"]:
        terminal.say("It uses the face network.")
    supported = (
        f"The false-match rate is {percent(rate)}. The data support down to {percent(lowest)}."
    )
    terminal.say(too_few(rate, lowest) if lowest > rate else supported)
