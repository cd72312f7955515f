"""A study's results."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from face3dx.arrays import Array, as_choice
from face3dx.display import Block, Displayed, Line, Listing
from face3dx.evaluation.ensembles import Selection
from face3dx.evaluation.results import Evaluation, summarise
from face3dx.evaluation.statistics import deviation
from face3dx.evaluation.summaries import number, remarks
from face3dx.evaluation.trial import Trial
from face3dx.scans import Dataset


@dataclass(frozen=True)
class Cell:
    """Our figure beside the paper's, which is from another database.

    Attributes
    ----------
    value : float, str or None
        None where it could not be measured.
    published : float, str or None
    deviation : float or None
        Over folds.
    is_rate : bool
        Rates run from 0 to 1, and are shown in per cent.
    """

    value: float | str | None
    published: float | str | None = None
    deviation: float | None = None
    is_rate: bool = False

    @classmethod
    def rank1(cls, hits: Sequence[Array], published_per_cent: float | None = None) -> Cell:
        """The mean over the folds."""
        rates = [float(fold.mean()) for fold in hits]
        published = None if published_per_cent is None else round(published_per_cent / 100, 4)
        return cls(float(np.mean(rates)) if rates else None, published, deviation(rates), True)

    def __str__(self) -> str:
        text = number(self.value, self.is_rate)
        if self.deviation is not None:
            text += f" ±{number(self.deviation, self.is_rate)}"
        if self.published is not None:
            text += f" [{number(self.published, self.is_rate)}]"
        return text


@dataclass(frozen=True, repr=False)
class Table(Displayed):
    """One table of a study. It shows itself at the prompt and in a notebook.

    Attributes
    ----------
    name : str
        As the paper numbers it.
    title : str
    columns : list of str
    rows : dict
        A list of `Cell` for each row's name.
    note : str
    """

    name: str
    title: str
    columns: list[str]
    rows: dict[str, list[Cell]]
    note: str = ""

    @property
    def heading(self) -> str:
        numbered = self.name.isupper() or self.name[0].isdigit()
        return f"Table {self.name}. {self.title}" if numbered else f"{self.name}: {self.title}"

    @property
    def listing(self) -> Listing:
        return Listing(["", *self.columns], [(name, *cells) for name, cells in self.rows.items()])

    def summary(self) -> list[Block]:
        note = [Line(self.note)] if self.note else []
        return [Line(self.heading, "title"), self.listing, *note]


@dataclass(frozen=True, repr=False)
class Study(Displayed):
    """What `study` found. It shows its tables at the prompt and in a notebook.

    Attributes
    ----------
    paper : str
    published_on : str
        The database of the published figures.
    tables : list of Table
    skipped : list of str
        What the data could not support, with the reason.
    warnings, notes : list of str
    failures : list of str
        The scans that could not be used.
    selection : dict
        By protocol: error correlations, the diversity map, its clusters and the best-N curve.
    trials, datasets : dict
        By protocol: the distances, and the scans that they are between.
    """

    paper: str
    published_on: str
    tables: list[Table] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    selection: dict[str, Selection] = field(default_factory=dict)
    trials: dict[str, Sequence[Trial]] = field(default_factory=dict, compare=False)
    datasets: dict[str, Dataset] = field(default_factory=dict, compare=False)

    def as_dict(self) -> dict[str, Any]:
        """All but the trials and their datasets."""
        figures = asdict(replace(self, trials={}, datasets={}))
        return {name: v for name, v in figures.items() if name not in ("trials", "datasets")}

    def evaluation(self, protocol: str | None = None) -> Evaluation:
        """Sum up the paper's preset under one protocol, as `evaluate` would.

        Parameters
        ----------
        protocol : str, optional
            A key of `trials`. By default, the last.

        Returns
        -------
        Evaluation
        """
        name = as_choice(protocol or list(self.trials)[-1], "protocol", self.trials)
        return summarise(self.trials[name], self.datasets[name], name, (), self.warnings, [])

    @property
    def legend(self) -> list[str]:
        return [
            "Rank-1 is in per cent, ± the deviation over folds.",
            f"In [brackets] is the paper's figure, from another database: {self.published_on}.",
        ]

    def summary(self) -> list[Block]:
        blocks: list[Block] = list(map(Line, self.legend))
        for table in self.tables:
            blocks += [Line(""), *table.summary()]
        notes = [*(f"Skipped: {reason}" for reason in self.skipped), *self.notes]
        if failed := len(self.failures):
            notes.insert(0, f"Failed scans, which count as wrong where they are probes: {failed}")
        return [*blocks, *remarks(notes, self.warnings)]
