"""What a gallery's caller passes in, checked."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from face3dx.errors import InputError, NoFaceError, log
from face3dx.gallery.records import DescribedScan, described_by
from face3dx.recognition import Model
from face3dx.registration import Region, cut_out
from face3dx.scans import ScanLike, as_scan, as_sources
from face3dx.threads import in_threads

Probe = ScanLike | Iterable[ScanLike]  # one scan, or several frames of one attempt

MOST_FRAMES = 1000


def as_path(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a gallery's path is text or a Path, not {type(path).__name__}")
    return Path(path).absolute()


def as_rate(rate: Any) -> float:
    if not isinstance(rate, float | np.floating) or not 0 < rate <= 0.5:
        raise InputError(
            f"the false-match rate must be above 0 and at most 0.5, as 0.01 is 1%; not {rate!r}"
        )
    return float(rate)


def frames_of(probe: Any, model: Model, n_jobs: int | None) -> list[tuple[Region, DescribedScan]]:
    """Those that have a face, of which there must be one."""

    def attempt(source: ScanLike) -> tuple[Region, DescribedScan] | NoFaceError:
        try:
            region = cut_out(as_scan(source))
            return region, described_by(model, region)
        except NoFaceError as error:
            return error

    several = isinstance(probe, Iterable) and not isinstance(probe, str | np.ndarray)
    sources = as_sources(probe if several else [probe])
    if not 0 < len(sources) <= MOST_FRAMES:
        raise InputError(f"an attempt has 1 to {MOST_FRAMES} frames, not {len(sources)}")
    results = list(in_threads(attempt, sources, n_jobs if len(sources) > 1 else 1))
    failures = [result for result in results if isinstance(result, NoFaceError)]
    if len(failures) == len(results):
        raise failures[0]
    for failure in failures:
        log.warning("%s", failure)
    return [result for result in results if isinstance(result, tuple)]
