"""Identification of a dataset's probes among its gallery."""

import os

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.evaluation import leaks
from face3dx.evaluation.results import Evaluation, ProbeResult
from face3dx.files import PathLike
from face3dx.fusion import class_distances
from face3dx.recognition import Model, Preset, Recognizer, as_preset
from face3dx.recognition import train as train_model
from face3dx.scans import Dataset, load_dataset


def evaluate(
    dataset: Dataset | PathLike,
    preset: str | Preset | None = None,
    model: Model | None = None,
    train: Dataset | PathLike | None = None,
    n_jobs: int | None = -1,
) -> Evaluation:
    """Rank-1 of each expert and of their fusion.

    It learns from the first of these that there is: `model`, `train`, the dataset's scans with
    the role "train", its gallery. It never learns from a probe.
    """
    if model and train is not None:
        raise InputError("give a model or a training set, not both")
    if model and preset and as_preset(preset).name != model.preset.name:
        raise InputError(f"the model was trained with the preset {model.preset.name}")
    data, preset = _as_dataset(dataset), as_preset(preset or "default")
    gallery, probes = data.with_role("gallery"), data.with_role("probe")
    if not len(gallery) or not len(probes):
        raise InputError("an evaluation needs gallery scans and probes: two scans of someone")

    warnings = leaks.repeated_files(probes, gallery, "gallery")
    training = data.with_role("train") if train is None else _as_dataset(train).for_training()
    if model is None and len(training):
        warnings += leaks.repeated_files(probes, training, "training set")
        model = train_model(training.scans, training.subjects, preset, n_jobs)
    warnings += leaks.trained_on(probes.subjects, model.subjects if model else ())
    if strangers := sorted(set(probes.subjects) - set(gallery.subjects)):
        warnings.append(f"Probes with no gallery scan count as wrong: {leaks.listing(strangers)}")

    recognizer = Recognizer(preset, model, n_jobs).fit(gallery.scans, gallery.subjects)
    matches = recognizer.match(probes.scans)

    def rank1(distances: Array) -> float:
        return float(np.mean(recognizer.nearest_subjects(distances) == probes.subjects))

    predicted = recognizer.nearest_subjects(matches.fused)
    return Evaluation(
        rank1=rank1(matches.fused),
        experts={
            name: rank1(class_distances(distances, recognizer.labels_))
            for name, distances in matches.experts.items()
            if not np.isnan(distances).all()
        },
        preset=recognizer.model_.preset.name,
        subjects=len(recognizer.classes_),
        warnings=warnings,
        notes=[
            *recognizer.model_.notes,
            *(f"Left out of the gallery: {failure}" for failure in recognizer.failures_),
        ],
        probes=list(map(ProbeResult, probes.paths, probes.subjects, predicted, matches.errors)),
    )


def _as_dataset(dataset: Dataset | PathLike) -> Dataset:
    return load_dataset(dataset) if isinstance(dataset, str | os.PathLike) else dataset
