"""The 2008 study: E1 to E4 with raw features, and E1' with features learned from other people."""

from dataclasses import replace

import numpy as np

from face3dx.errors import InputError
from face3dx.evaluation import leaks
from face3dx.evaluation.folds import Folds, stream
from face3dx.evaluation.identification import SHARED_AVERAGE
from face3dx.evaluation.inputs import Inputs
from face3dx.evaluation.protocols import Split, UnsupportedProtocol, splits_of
from face3dx.evaluation.studies import published, tables_2008
from face3dx.evaluation.studies.future_work import future_work_table
from face3dx.evaluation.studies.panel import Panel
from face3dx.evaluation.studies.tables import Study
from face3dx.matching import Model, Templates, training
from face3dx.presets.paper_2008 import PAPER_2008, PAPER_2008_LDA
from face3dx.progress import track
from face3dx.recognition.future_work import FUTURE_WORK, RIVALS
from face3dx.scans import Dataset

LEARNED = "learned "
ON_TRAINING = (
    "As in the paper, E1 to E4 run on the training set (its FRGC v1), and E1' on the test"
    " people (its FRGC v2). The folds share one average face, learned without labels from the"
    " whole training set."
)


def study_2008(inputs: Inputs, n_jobs: int | None) -> Study:
    result = Study("2008", "FRGC")
    raw, learned = (
        preset.with_experts(*inputs.experts, *FUTURE_WORK)
        for preset in (PAPER_2008, PAPER_2008_LDA)
    )
    trained = len(inputs.training) > 0
    first = inputs.test
    if trained:
        first = replace(inputs.training, roles=np.full(len(inputs.training), "probe", object))
    protocols = {name: _splits(name, first, result) for name in published.CONFIGURATIONS}
    last = _splits("E1'", inputs.test, result) if trained else []
    if not trained:
        result.skipped.append(
            "the protocol E1' cannot be run: it needs a training set of other people"
        )
    if not protocols["E1"] and not last:
        raise InputError(result.skipped[0])
    result.notes.append(ON_TRAINING if trained else SHARED_AVERAGE)
    result.warnings.extend(
        inputs.training_leaks()
        + leaks.within(first, protocols["E1"])
        + leaks.within(inputs.test, last)
    )

    # Each scan is registered once for both presets, whose experts have the same names.
    theirs = [replace(e, name=LEARNED + e.name) for e in learned.first_stage if last]
    average_from = None if trained else protocols["E1"][0].gallery
    templates = Templates.of(
        first.scans.files, raw.with_experts(*theirs), None, n_jobs, average_from
    )
    result.failures.extend(templates.failures)
    folds = Folds(templates, first.subjects, Model(raw, templates.average), n_jobs)
    panels = {
        name: Panel(
            [folds.run(split) for split in track(splits, len(splits), f"Folds of {name}")], RIVALS
        )
        for name, splits in protocols.items()
        if splits
    }
    if last:
        model = training.trained(learned, templates.of_experts(LEARNED), first.subjects, n_jobs)
        trial = stream(last[0], inputs.test, learned, model, n_jobs)
        result.failures.extend(trial.errors.values())
        panels["E1'"] = Panel([trial], RIVALS)
    for name, panel in panels.items():
        result.notes.extend(f"{name}: {note}" for note in panel.trials[0].model.notes)
    tables_2008.fill(result, panels)
    result.tables.append(future_work_table(panels))
    return result


def _splits(protocol: str, data: Dataset, result: Study) -> list[Split]:
    try:
        return splits_of(protocol, data)
    except UnsupportedProtocol as error:
        result.skipped.append(str(error))
        return []
