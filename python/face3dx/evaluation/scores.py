"""Every score of an evaluation, written so that other tools can check its figures."""

import csv
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import numpy as np

from face3dx.arrays import Array
from face3dx.display import plain
from face3dx.errors import InputError
from face3dx.evaluation.trial import Trial, same_subject
from face3dx.files import PathLike, reading, sync_folder, writing
from face3dx.scans import Dataset

LABELS = ["fold", "probe", "probe_subject", "gallery", "gallery_subject", "genuine"]
# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
FORMULA = ("=", "+", "-", "@", "'")

Pairs = tuple[Array, Array, Array]  # for each pair of one probe: its labels, genuine, its scores


@dataclass(frozen=True, eq=False)
class Scores:
    """Every comparison of an evaluation. A score is a distance with its sign turned.

    Attributes
    ----------
    trials : list
        The distances of each fold.
    data : Dataset
        The scans that they are between.
    """

    trials: Sequence[Trial]
    data: Dataset

    def save(self, folder: PathLike) -> None:
        """Write experts.csv and fused.csv, and a file for bob.measure for each of their columns.

        Parameters
        ----------
        folder : path
            A new or empty one, or an earlier export, which is replaced.
        """
        folder = Path(folder)
        experts = list(dict.fromkeys(name for trial in self.trials for name in trial.experts))
        earlier = check_scores_output(folder)
        with reading(folder):
            for name in _files(experts) - earlier:
                if (folder / name).exists():
                    raise InputError(f"{name} is not from an earlier export, so it was kept")
            folder.mkdir(mode=0o700, exist_ok=True)
            # The files take their places only once all of them are whole.
            with tempfile.TemporaryDirectory(dir=folder, prefix=".face3dx-") as scratch:
                self._write(Path(scratch), experts)
                for name in earlier - _files(experts):
                    (folder / name).unlink(missing_ok=True)
                for file in list(Path(scratch).iterdir()):
                    file.replace(folder / file.name)
            sync_folder(folder)

    def _write(self, folder: Path, experts: list[str]) -> None:
        _write_table(folder / "experts.csv", experts, self._by_probe(experts))
        _write_table(folder / "fused.csv", ["score", "one_to_one"], self._by_probe(None))
        _write_two_columns(folder / "fused.txt", self._by_probe(None), self._rejection(None))
        for name in experts:
            probes = self._by_probe([name])
            _write_two_columns(folder / _file_of(name), probes, self._rejection(name))

    def _rejection(self, expert: str | None) -> float:
        """As far below the scores as they are wide, so that a histogram can show both."""
        ends = []
        for trial in self.trials:
            distances = trial.one_to_one if expert is None else trial.matches.experts.get(expert)
            if distances is not None and (known := distances[np.isfinite(distances)]).size:
                ends += [-float(known.max()), -float(known.min())]
        lowest, highest = min(ends, default=0.0), max(ends, default=0.0)
        return lowest - (highest - lowest or abs(lowest) or 1)

    def _by_probe(self, experts: list[str] | None) -> Iterator[Pairs]:
        """Against each gallery scan or, without `experts`, the fused scores of the candidates."""
        for trial in self.trials:
            split, fused = trial.split, [trial.fused, trial.one_to_one]
            paths, subjects = self.data.paths[split.gallery], trial.subjects[split.gallery]
            columns = np.flatnonzero(trial.enrolled)  # gallery scans that failed keep NaN
            if experts is None and split.pairs is None:
                subjects = np.unique(subjects)
                paths = np.full(len(subjects), "")
                columns = np.searchsorted(subjects, trial.candidates)
            sources = fused if experts is None else [trial.matches.experts.get(e) for e in experts]
            gallery = np.array(
                [_cells(*pair) for pair in zip(paths, subjects, strict=True)], object
            )
            genuine = same_subject(trial.probe_subjects, subjects)
            for row, scan in enumerate(split.probes):
                scores = np.full((len(subjects), len(sources)), np.nan)
                for number, distances in enumerate(sources):
                    if distances is not None:
                        scores[columns, number] = -distances[row]
                scores[~np.isfinite(scores)] = np.nan
                kept = slice(None) if split.pairs is None else split.pairs[row]
                probe = _cells(split.name, self.data.paths[scan], trial.subjects[scan])
                yield (probe + "," + gallery[kept]), genuine[row, kept], scores[kept]


def check_scores_output(folder: PathLike) -> set[str]:
    """Refuse a folder that holds other things and no earlier export. Gives that export's files."""
    folder = Path(folder)
    with reading(folder):
        if not folder.exists():
            if not folder.parent.is_dir():
                raise InputError(f"the folder {folder.parent} does not exist")
            return set()
        if not folder.is_dir():
            raise InputError("is not a folder, so it was kept. Choose another name.")
        if (table := folder / "experts.csv").is_file():
            with table.open(encoding="utf-8-sig", errors="replace", newline="") as file:
                header = next(csv.reader([file.readline(2**16)]), [])
            if header[: len(LABELS)] == LABELS:
                return _files(name.removeprefix("'") for name in header[len(LABELS) :])
        if any(not entry.name.startswith(".") for entry in folder.iterdir()):
            raise InputError("holds other files than scores. Name a new folder.")
    return set()


def _files(experts: Iterable[str]) -> set[str]:
    return {"experts.csv", "fused.csv", "fused.txt", *map(_file_of, experts)}


def _file_of(expert: str) -> str:
    return f"expert-{quote(plain(expert), safe='')}.txt"


def _cells(*texts: str) -> str:
    inert = ("'" * text.startswith(FORMULA) + text for text in map(plain, texts))
    return ",".join('"' + text.replace('"', '""') + '"' for text in inert)


def _write_table(path: Path, columns: list[str], probes: Iterable[Pairs]) -> None:
    with writing(path) as file:
        # With the byte order mark, Excel reads accents as they were written.
        file.write(f"{','.join(LABELS)},{_cells(*columns)}\n".encode("utf-8-sig"))
        for labels, genuine, scores in probes:
            rows = zip(labels, genuine.tolist(), scores.tolist(), strict=True)
            lines = (
                f"{label},{same:d},{','.join(map(repr, row)).replace('nan', '')}\n"
                for label, same, row in rows
            )
            file.write("".join(lines).encode())


def _write_two_columns(path: Path, probes: Iterable[Pairs], rejection: float) -> None:
    """As in our error rates, a genuine pair with no score is rejected, and an impostor left out."""
    with writing(path) as file:
        for _, genuine, scores in probes:
            known = np.nan_to_num(scores[:, -1], nan=rejection)
            kept = genuine | np.isfinite(scores[:, -1])
            rows = zip(np.where(genuine, 1, -1)[kept].tolist(), known[kept].tolist(), strict=True)
            file.write("".join(f"{label} {score!r}\n" for label, score in rows).encode())
