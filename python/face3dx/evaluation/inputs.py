"""What an evaluation or a study is given."""

import os
from collections.abc import Mapping

from numpy.typing import ArrayLike

from face3dx.evaluation import leaks
from face3dx.experts import Expert, embedding_expert
from face3dx.files import PathLike
from face3dx.scans import Dataset, load_dataset

Embeddings = Mapping[str, PathLike | Mapping[str, ArrayLike]]


class Inputs:
    """A dataset, its training set (perhaps empty), and experts from the user's own vectors."""

    def __init__(
        self,
        dataset: Dataset | PathLike,
        train: Dataset | PathLike | None,
        embeddings: Embeddings | None,
    ) -> None:
        self.data = _as_dataset(dataset)
        self.test = self.data[self.data.roles != "train"]
        self.training = (
            self.data.with_role("train") if train is None else _as_dataset(train).for_training()
        )
        self.experts: list[Expert] = [
            embedding_expert(name, vectors, [self.test, self.training])
            for name, vectors in (embeddings or {}).items()
        ]

    def training_leaks(self) -> list[str]:
        return leaks.repeated_files(self.test, self.training) + leaks.trained_on(
            self.test.subjects, self.training.subjects
        )


def _as_dataset(dataset: Dataset | PathLike) -> Dataset:
    return load_dataset(dataset) if isinstance(dataset, str | os.PathLike) else dataset
