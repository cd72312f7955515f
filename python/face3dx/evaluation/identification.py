"""Running one preset under one protocol."""

from collections.abc import Sequence
from dataclasses import replace

from face3dx.arrays import Array, as_choice
from face3dx.errors import InputError
from face3dx.evaluation import leaks
from face3dx.evaluation.folds import Folds, stream
from face3dx.evaluation.inputs import Embeddings, Inputs
from face3dx.evaluation.protocols import (
    Split,
    UnsupportedProtocol,
    masked_split,
    only_used,
    splits_of,
)
from face3dx.evaluation.results import Evaluation, summarise
from face3dx.evaluation.trial import Trial
from face3dx.files import PathLike
from face3dx.matching import Model, Templates, as_model
from face3dx.matching.training import trained
from face3dx.presets import Preset, as_preset
from face3dx.scans import Dataset
from face3dx.scans.tables import as_key

SHARED_AVERAGE = (
    "The folds share one average face, learned without labels from the first fold's gallery."
)
UNTRAINED = (
    "Gallery scans are probes too, so nothing was learned: experts that need training sat out,"
    " and a fusion rule got z scores. A training set avoids this."
)


def evaluate(
    dataset: Dataset | PathLike,
    preset: str | Preset | None = None,
    model: Model | PathLike | None = None,
    train: Dataset | PathLike | None = None,
    n_jobs: int | None = -1,
    *,
    protocol: str = "roles",
    pairs: PathLike | Array | None = None,
    embeddings: Embeddings | None = None,
    all_pairs: bool = False,
    by: Sequence[str] = (),
) -> Evaluation:
    """Measure decisions, rank-1 and error rates, for each expert and for their fusion.

    Without a `model` or `train`, it learns from the dataset's scans with the role "train" or, if
    there are none, from each fold's gallery.

    Parameters
    ----------
    dataset : Dataset or path
        Labelled scans, or what `load_dataset` takes.
    preset : str or Preset, optional
        By default the model's, or "default".
    model : Model or path, optional
        From `train`.
    train : Dataset or path, optional
        Other people to learn from.
    n_jobs : int
        Threads; -1 is every core.
    protocol : str
        "roles", the papers' "E1" to "E4", "E1'" and "S1" to "S5", "sessions", "all-vs-all" or
        "neutral-vs-non-neutral".
    pairs : path or array, optional
        A table or a mask of the pairs to score, in the place of the protocol.
    embeddings : mapping, optional
        Further experts by name, each an .npz file or a mapping of vectors keyed by scan path.
    all_pairs : bool
        Turn the preset's shortlist off.
    by : list of str
        Columns to break the results down by.

    Returns
    -------
    Evaluation
    """
    model = as_model(model)
    if model and train is not None:
        raise InputError("give a model or a training set, not both")
    if model and preset and as_preset(preset).name != model.preset.name:
        raise InputError(f"the model was trained with the preset {model.preset.name}")
    if pairs is not None and protocol != "roles":
        raise InputError("give a protocol or a mask of pairs, not both")
    inputs = Inputs(dataset, train, embeddings)
    data = inputs.data
    by = [as_choice(as_key(name), "the column", ["subject", *data.conditions]) for name in by]
    splits = splits_of(protocol, data) if pairs is None else [masked_split(pairs, data)]
    if splits[0].name == "E1'" and not (model or len(inputs.training)):
        raise UnsupportedProtocol("E1' needs a model, or a training set of other people")

    preset = (model.preset if model else as_preset(preset or "default")).with_experts(
        *inputs.experts
    )
    if all_pairs or splits[0].pairs is not None:
        preset = replace(preset, shortlist=None)
    warnings = leaks.within(data, splits)
    if model:
        warnings += leaks.trained_on(inputs.test.subjects, model.subjects)
        calibration = model.calibration
        if calibration and inputs.experts:  # its people were not compared by these experts
            calibration = replace(calibration, impostors=None)
        model = replace(model, preset=preset, calibration=calibration)
    elif len(inputs.training):
        warnings += inputs.training_leaks()
        training = inputs.training
        templates = Templates.of(training.scans.files, preset, None, n_jobs)
        model = trained(preset, templates, training.subjects, n_jobs)

    if len(splits) == 1 and splits[0].pairs is None:
        trials, notes = [stream(splits[0], data, preset, model, n_jobs)], list[str]()
    else:
        data, trials, notes = _in_folds(splits, data, preset, model, n_jobs)
    if strangers := sorted(set(trials[0].probe_subjects[~trials[0].mated])):
        warnings.append(
            f"Rank-1 leaves out probes with no gallery scan: {leaks.listing(strangers)}"
        )
    return summarise(trials, data, protocol if pairs is None else "pairs", by, warnings, notes)


def _in_folds(
    splits: list[Split], data: Dataset, preset: Preset, model: Model | None, n_jobs: int | None
) -> tuple[Dataset, list[Trial], list[str]]:
    """The scans that take part, the trials over them, and notes."""
    data, splits = only_used(data, splits)
    notes = []
    if model is None and splits[0].overlaps:
        model, notes = Model.blank(preset), [UNTRAINED]
        if all(expert.learned_steps for expert in preset.first_stage) and not preset.pairwise:
            raise UnsupportedProtocol(f"here the preset {preset.name} needs a training set")
    elif model is None and len(splits) > 1 and preset.learns_average:
        notes = [SHARED_AVERAGE]
    templates = Templates.of(
        data.scans.files, preset, model.average if model else None, n_jobs, splits[0].gallery
    )
    folds = Folds(templates, data.subjects, model or Model(preset, templates.average), n_jobs)
    return data, [folds.run(split) for split in splits], notes
