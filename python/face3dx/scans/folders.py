"""A dataset's rows, from the files in a folder."""

import re
from collections.abc import Iterator
from pathlib import Path

from face3dx.errors import InputError, log
from face3dx.scans.companions import companions_of, unused_files
from face3dx.scans.contents import why_no_scan
from face3dx.scans.databases import database_rows
from face3dx.scans.limits import MOST_NESTING, check_limit

HIDDEN = (".", "~$", "__MACOSX", "@eaDir", "$RECYCLE", "Thumbs.db", "desktop.ini")


def folder_rows(root: Path, labelled: bool = True) -> list[dict[str, str]]:
    """By the names of a known database, or else with a folder for each subject."""
    top = root.absolute()
    files = sorted(_files_below(top, {top.resolve()}, 0), key=natural_order)
    reasons = {file: why_no_scan(file) for file in files}
    companions = {found for file in files if not reasons[file] for found in companions_of(file)}
    scans = [file for file in files if not reasons[file] and file not in companions]
    unused = unused_files([f for f in files if reasons[f] and f not in companions], scans)
    rows, others = _rows([scan.relative_to(top) for scan in scans])
    if others and not labelled:
        paths = (scan.relative_to(top).as_posix() for scan in scans)
        rows, others = [{"path": path, "subject": "", "role": ""} for path in paths], []
    if scans and not rows:
        raise InputError(
            "has no subjects: its scans are not in a folder for each person."
            " `face3dx cluster` sorts them by face, and writes a manifest. To enrol the frames of"
            " one person, name them with --subject."
        )
    passed = dict.fromkeys(others, "a scan of no subject")
    passed |= {file.relative_to(top): reasons[file] for file in unused}
    if passed:
        examples = {reason: file for file, reason in reversed(passed.items())}
        log.warning(
            "%s: passed over %d of %d files, such as %s",
            root,
            len(passed),
            len(files),
            ", ".join(f"{file} ({reason})" for reason, file in sorted(examples.items())),
        )
    return rows


def _rows(scans: list[Path]) -> tuple[list[dict[str, str]], list[Path]]:
    """With the scans that belong to no subject."""
    rows, others = database_rows(scans)
    if rows:
        return rows, others
    return [
        {"path": scan.as_posix(), "subject": scan.parts[0], "role": ""}
        for scan in scans
        if len(scan.parts) > 1
    ], [scan for scan in scans if len(scan.parts) == 1]


def _files_below(folder: Path, above: set[Path], depth: int) -> Iterator[Path]:
    check_limit(depth, MOST_NESTING, "nested folders")
    for entry in folder.iterdir():
        if entry.name.startswith(HIDDEN):
            continue
        if not entry.is_dir():
            yield entry
        elif not any(passed.is_relative_to(entry.resolve()) for passed in above):  # no link loops
            yield from _files_below(entry, above | {entry.resolve()}, depth + 1)


def natural_order(path: Path) -> list[str]:
    """Scan 2 comes before scan 10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in path.parts]
