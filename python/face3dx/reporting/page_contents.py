"""What page.html shows of a result."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.colors import to_hex

from face3dx.display import Listing
from face3dx.errors import Face3dxError
from face3dx.evaluation import Evaluation, Study, summaries
from face3dx.evaluation.ensembles import Selection, shortlisted
from face3dx.evaluation.misses import Miss, failed_scans, worst_misses
from face3dx.evaluation.statistics import Estimate
from face3dx.evaluation.verification import verification
from face3dx.recognition import register
from face3dx.reporting import comparisons, curves, ensembles, portraits, provenance
from face3dx.reporting.page_images import as_jpeg, as_svg
from face3dx.scans import Dataset

MOST_MISSES = 8
MOST_BARS = 24  # a condition with more values gets only its table
SHOWN_ELSEWHERE = ("Left out of the gallery: ", summaries.SHORTLISTED)  # how such notes start

Section = dict[str, Any]


def contents(result: Evaluation | Study, faces: bool) -> Section:
    study = result if isinstance(result, Study) else None
    run = result.evaluation() if isinstance(result, Study) else result
    if study and study.selection:
        selections = study.selection
    else:
        selections = {"": run.selection} if run.selection else {}
    trials = run.scores.trials
    two_stage = shortlisted(trials)
    # Scoring all pairs instead would change the ranks, and a report is of the run as it was.
    rated = replace(run, verification=verification(trials)) if two_stage else run
    failed = failed_scans(run.scores)
    curve = partial(as_svg, width=3.6, height=3.2)
    return {
        "study": study,
        "run": rated,
        "headline": summaries.headline(run),
        "shortlist": trials[0].model.preset.shortlist if two_stage else None,
        "cards": _cards(rated),
        "figures": summaries.figure_table(rated),
        "notes": [note for note in run.notes if not note.startswith(SHOWN_ELSEWHERE)],
        "cmc": curve(curves.plot_cmc, run),
        "det": rated.verification and curve(curves.plot_det, run),
        "distributions": rated.verification and curve(curves.plot_distributions, run),
        "experts": as_svg(comparisons.plot_experts, run, height=_height(len(run.experts) + 1)),
        "expert_table": summaries.expert_table(run),
        "rules": run.rules
        and as_svg(comparisons.plot_rules, run, height=_height(len(run.rules) + 1)),
        "selections": {n: _selection(s) for n, s in selections.items() if len(s["experts"]) > 1},
        "conditions": {
            c: _condition(run, c) for c, groups in run.conditions.items() if len(groups) > 1
        },
        "failures": _failures(failed, run.scores.data, study),
        "faces": faces,
        "misses": [_miss(m, run.scores.data, faces) for m in worst_misses(run.scores, MOST_MISSES)],
        "gap_colors": [to_hex(portraits.GAP_COLORS(place)) for place in np.linspace(0, 1, 9)],
        "widest_gap": portraits.WIDEST_GAP,
        "settings": provenance.settings(run),
        "expert_settings": provenance.expert_settings(run),
    }


def _height(bars: int) -> float:
    return 0.65 + 0.24 * bars


def _cards(run: Evaluation) -> dict[str, tuple[object, ...]]:
    cards = {"Rank-1": Estimate(run.rank1, *run.rank1_interval)}
    if rates := run.verification:
        cards["Equal error rate"] = rates.equal_error_rate
        for at, rate in list(rates.true_accept_at.items())[:3][-1:]:
            cards[f"Verified at {100 * float(at):g}% false accepts"] = rate
    rows = summaries.decision_table(run).rows if run.decisions.decided else []
    decided = {str(name): tuple(cells) for name, *cells in rows}
    return decided | {name: summaries.interval(estimate) for name, estimate in cards.items()}


def _selection(selection: Selection) -> Section:
    return {
        "diversity": as_svg(ensembles.plot_diversity, selection),
        "best_n": as_svg(ensembles.plot_best_n, selection),
    }


def _condition(run: Evaluation, column: str) -> Section:
    bars = len(run.conditions[column])
    return {
        "table": summaries.condition_table(run, column),
        "plot": bars <= MOST_BARS
        and as_svg(comparisons.plot_condition, run, column, height=_height(bars)),
    }


def _failures(failed: dict[int, str], data: Dataset, study: Study | None) -> Listing:
    rows = [
        (
            data.paths[scan],
            data.subjects[scan],
            why.removeprefix(f"{data.scans.files[scan].path}: "),
        )
        for scan, why in failed.items()
    ]
    listed = set(failed.values())
    for message in study.failures if study else ():  # of its other protocols, and of training
        if message not in listed:
            path, _, why = message.partition(": ")
            rows.append((path, "", why))
    return Listing(["Scan", "Subject", "Reason"], rows)


def _miss(miss: Miss, data: Dataset, faces: bool) -> Section:
    scans = [miss.probe, miss.true_match, miss.wrong_match]
    shown = {
        "rank": miss.rank,
        "margin": miss.margin,
        "paths": data.paths[scans],
        "subjects": data.subjects[scans],
        "pictures": [],
        "problem": None,
    }
    if not faces:
        return shown
    try:
        probe, *matches = (register(data.scans.files[scan], miss.model) for scan in scans)
    except Face3dxError as error:  # a file has changed since the run
        return shown | {"problem": str(error)}
    pictures = [as_jpeg(portraits.plot_face, face) for face in (probe, *matches)]
    maps = [as_jpeg(portraits.plot_difference, probe, match) for match in matches]
    return shown | {"pictures": pictures + maps}
