"""Overlaps between training, gallery and probes, which make figures look better than they are."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from face3dx.evaluation.protocols import Split
from face3dx.scans import Dataset


def repeated_files(test: Dataset, training: Dataset) -> list[str]:
    """A warning if any test scan's file, or a copy of it, is also in the training set."""
    contents = _contents([file.path for data in (test, training) for file in data.scans.files])
    known = set(contents[len(test) :])
    return _warning(
        [p for p, c in zip(test.paths, contents, strict=False) if c in known], "training set"
    )


def within(data: Dataset, splits: Sequence[Split]) -> list[str]:
    """A warning if any probe's file, or a copy of it, is also another scan of its gallery."""
    contents = _contents([file.path for file in data.scans.files])
    repeated: dict[str, None] = {}
    for split in splits:
        enrolled, itself = Counter(contents[scan] for scan in split.gallery), set(split.gallery)
        for scan in split.probes:
            if enrolled[contents[scan]] > (scan in itself):
                repeated[data.paths[scan]] = None
    return _warning(list(repeated), "gallery")


def _warning(paths: list[str], called: str) -> list[str]:
    if not paths:
        return []
    return [f"Probes that are also in the {called} inflate these figures: {listing(paths)}"]


def _contents(paths: list[Path]) -> list[object]:
    """Equal for equal files. Three pieces of a file tell it from other scans, in fixed time."""

    def content(path: Path) -> object:
        with suppress(OSError):  # reported when the scan is read
            size, digest = path.stat().st_size, hashlib.sha256()
            if path.is_file():
                with path.open("rb") as file:
                    for share in (0, 0.4, 0.6):
                        file.seek(int(share * size))
                        digest.update(file.read(2**15))
                return size, digest.digest()
        return object()

    return [content(path) for path in paths]


def trained_on(test_subjects: Iterable[str], training_subjects: Iterable[str]) -> list[str]:
    shared = sorted(set(test_subjects) & set(training_subjects))
    if not shared:
        return []
    return [
        f"Test people who are also in the training set inflate these figures: {listing(shared)}"
    ]


def listing(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
