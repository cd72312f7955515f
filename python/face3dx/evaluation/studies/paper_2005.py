"""The 2005 study: five sessions, five experts, and parallel and hierarchical fusion of ranks."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from face3dx import representations as of
from face3dx.arrays import Array
from face3dx.evaluation import leaks
from face3dx.evaluation.folds import Folds
from face3dx.evaluation.identification import SHARED_AVERAGE
from face3dx.evaluation.inputs import Inputs
from face3dx.evaluation.metrics import ranks
from face3dx.evaluation.protocols import Split, UnsupportedProtocol, only_used, splits_of
from face3dx.evaluation.studies import published
from face3dx.evaluation.studies.panel import COMPARISON_COLUMNS, Hits, Panel
from face3dx.evaluation.studies.tables import Cell, Study, Table
from face3dx.evaluation.trial import Trial
from face3dx.experts import Expert
from face3dx.features import PCA
from face3dx.fusion import Fusion, hierarchical
from face3dx.matching import Model, Templates
from face3dx.matching.template import average_of
from face3dx.presets.paper_2005 import PAPER_2005
from face3dx.progress import track
from face3dx.threads import one_blas_thread

RULES = {
    "Consensus voting": Fusion("CONSENSUS", 1),
    "Rank-sum": Fusion("RANK-SUM"),
    "Nonlinear rank-sum": Fusion("RANK-SUM", power=3),
    "Highest-rank majority": Fusion("HIGHEST-RANK"),
}
SET_SIZES = (1, 2, 3, 4, 6, 10)
MOST_SWEPT = 6  # experts; every subset of them is tried
SHARED_SPACE = Expert("Depth-PCA", of.depth_image, PCA(150))


def study_2005(inputs: Inputs, n_jobs: int | None) -> Study:
    result = Study("2005", "3D_RMA")
    preset, data = PAPER_2005.with_experts(*inputs.experts), inputs.test
    try:
        protocol, splits = "sessions", splits_of("sessions", data)
    except UnsupportedProtocol as error:
        result.skipped.append(f"{error}. Instead, each person's first scan is the gallery.")
        protocol, splits = "E1 fold 1", splits_of("E1", data)[:1]
    data, splits = only_used(data, splits)
    result.warnings.extend(inputs.training_leaks() + leaks.within(data, splits))

    average = None
    if len(inputs.training):
        result.notes.append("The training set gives the average face; each gallery gives the rest.")
        average = average_of(inputs.training.scans.files, preset, n_jobs)[0]
    else:
        result.notes.append(SHARED_AVERAGE)
    templates = Templates.of(data.scans.files, preset, average, n_jobs, splits[0].gallery)
    folds = Folds(templates, data.subjects, Model(preset, templates.average), n_jobs)
    panel = Panel([folds.run(split) for split in track(splits, len(splits), "Sessions")])
    result.trials[protocol], result.datasets[protocol] = panel.trials, data
    result.failures.extend(templates.failures)
    result.notes.extend(panel.trials[0].model.notes)

    two_stage = [
        _hierarchical(t, templates, n_jobs) for t in track(panel.trials, len(splits), "Hierarchy")
    ]
    fixed = panel.hits(preset.rule, [name for name, weight in preset.weights.items() if weight])
    fused = {"Preset 2005": fixed, "Hierarchical": two_stage}
    result.tables.extend(
        [
            _sessions(splits),
            _experts(panel),
            _parallel(panel),
            _schemes(panel, fused),
            _tests(panel, fused),
        ]
    )
    return result


def _sessions(splits: list[Split]) -> Table:
    rows = {}
    for number, split in enumerate(splits):
        shots = [shot for shot in range(1, 6) if shot != 5 - number] if len(splits) > 1 else [1]
        probes = Cell(len(split.probes), published.SESSION_PROBES if len(splits) > 1 else None)
        rows[split.name] = [Cell(", ".join(map(str, shots))), Cell(len(split.gallery)), probes]
    note = "Every other scan of those people is a probe."
    return Table("1", "Sessions", ["Gallery shots", "Gallery scans", "Probes"], rows, note)


def _experts(panel: Panel) -> Table:
    rows = {}
    for name, hits in panel.alone.items():
        known = published.EXPERTS_2005.get(name) if len(hits) > 1 else None
        size, *rates, mean = known or (None,) * 7
        rows[name] = [
            Cell(panel.trials[0].sizes[name], size),
            *(Cell.rank1([fold], rate) for fold, rate in zip(hits, rates, strict=False)),
            Cell.rank1(hits, mean),
        ]
    return Table("2", "Experts", ["Size", *(t.split.name for t in panel.trials), "Mean"], rows)


def _parallel(panel: Panel) -> Table:
    names = [name for name in panel.names if name != "Depth-PCA"][:MOST_SWEPT]
    subsets = [subset for size in range(2, len(names) + 1) for subset in combinations(names, size)]
    rows: dict[str, list[Cell]] = {}
    for title, rule in track(RULES.items(), len(RULES), "Sweeping rules"):
        for instances, rate in zip(
            (True, False), published.PARALLEL.get(title, (None, None)), strict=True
        ):
            sweep = (
                (panel.hits(replace(rule, top=top, instances=instances), subset), top, subset)
                for top in SET_SIZES
                for subset in subsets
            )
            hits, top, subset = max(sweep, key=lambda tried: np.concatenate(tried[0]).mean())
            rows.setdefault(title, []).extend(
                [Cell.rank1(hits, rate), Cell(f"N = {top}: {', '.join(subset)}")]
            )
    columns = ["Instance-based", "Chosen", "Class-based", "Chosen"]
    note = "As in the paper, N and the experts are selected on these probes, which is optimistic."
    return Table("3", "Parallel fusion", columns, rows, note)


def _hierarchical(trial: Trial, templates: Templates, n_jobs: int | None) -> Array:
    gallery, probes = trial.split.gallery[trial.enrolled], trial.split.probes
    with one_blas_thread():
        theirs = [
            [t.descriptions.get(SHARED_SPACE.name) for t in templates[s]] for s in (gallery, probes)
        ]
        fitted = SHARED_SPACE.fit(theirs[0], trial.labels)
        enrolled, searched = (SHARED_SPACE.vectors(images, fitted) for images in theirs)
    distances = hierarchical(
        trial.matches.experts["Point cloud"],
        searched.padded(enrolled.rows.shape[1:]),
        enrolled.rows,
        trial.labels,
        n_jobs=n_jobs,
    )
    return ranks(distances, trial.genuine)[trial.mated] == 1


def _schemes(panel: Panel, fused: dict[str, Hits]) -> Table:
    pair = panel.hits(PAPER_2005.rule, ["Point cloud", "Depth-LDA"])
    rows = {
        "Preset 2005": [
            Cell.rank1(fused["Preset 2005"], published.PARALLEL["Nonlinear rank-sum"][0])
        ],
        "Hierarchical": [Cell.rank1(fused["Hierarchical"], published.HIERARCHICAL)],
        "Point cloud and Depth-LDA in parallel": [Cell.rank1(pair, published.PARALLEL_PAIR)],
    }
    note = "Nothing here is selected on these probes; the paper's first row was."
    return Table("4.2", "Hierarchical fusion", ["Mean"], rows, note)


def _tests(panel: Panel, fused: dict[str, Hits]) -> Table:
    rows = {
        f"{scheme}, {expert}": panel.compared(hits, alone)
        for scheme, hits in fused.items()
        for expert, alone in panel.alone.items()
    }
    return Table("t-tests", "Each scheme against each expert", COMPARISON_COLUMNS, rows)
