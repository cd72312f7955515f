"""Overlaps between training, gallery and probes, which make figures look better than they are."""

import filecmp
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from face3dx.scans import Dataset


def repeated_files(probes: Dataset, others: Dataset, called: str) -> list[str]:
    """A warning if any probe's file, or a copy of it, is also among the others."""
    by_size: dict[int, list[Path]] = defaultdict(list)
    for file in others.scans.files:
        with suppress(OSError):  # reported when the scan is read
            by_size[file.path.stat().st_size].append(file.path)
    repeated = []
    for file, path in zip(probes.scans.files, probes.paths, strict=True):
        with suppress(OSError):
            candidates = by_size[file.path.stat().st_size]
            if any(filecmp.cmp(file.path, other, shallow=False) for other in candidates):
                repeated.append(path)
    if not repeated:
        return []
    return [f"Probes that are also in the {called} inflate these figures: {listing(repeated)}"]


def trained_on(test_subjects: Iterable[str], training_subjects: Iterable[str]) -> list[str]:
    shared = sorted(set(test_subjects) & set(training_subjects))
    if not shared:
        return []
    return [
        f"Test people who are also in the training set inflate these figures: {listing(shared)}"
    ]


def listing(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
