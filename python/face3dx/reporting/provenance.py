"""The settings and versions that are needed to repeat a run."""

import platform
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from sklearn import config_context

from face3dx.display import Listing
from face3dx.evaluation import Evaluation
from face3dx.experts import Expert, PairwiseExpert
from face3dx.geometry import instruction_set

LIBRARIES = ("face3dx", "numpy", "scipy", "scikit-learn", "pillow")


def settings(result: Evaluation) -> dict[str, str]:
    trial, data = result.scores.trials[0], result.scores.data
    model, preset = trial.model, trial.model.preset
    scans = f"{len(trial.split.gallery):,} in the gallery and {len(trial.split.probes):,} probes"
    # What differs from scan to scan is the manifest's, and not a setting.
    reading = {
        name: value.name if isinstance(value, Path) else value
        for name, value in data.scans.files[0].options.items()
        if value is not None and all(f.options.get(name) is value for f in data.scans.files)
    }
    return {
        "Protocol": result.protocol,
        "Scans": scans + (", in the first fold" if len(result.folds) > 1 else ""),
        "Reading": _spelled(reading) or "the defaults",
        "Learned from": _training(set(model.subjects), set(data.subjects[trial.split.gallery])),
        "Preset": preset.name,
        "Registration": _spelled(asdict(preset.registration)),
        "Normaliser": preset.normalizer,
        "Fusion": _spelled(asdict(preset.rule)) if preset.fusion is preset.rule else "calibrated",
        "Shortlist": str(preset.shortlist or "none"),
        "Versions": ", ".join(f"{name} {version(name)}" for name in LIBRARIES),
        "Platform": f"Python {platform.python_version()}, {platform.system()}"
        f" {platform.machine()}, {instruction_set()} kernels",
    }


def expert_settings(result: Evaluation) -> Listing:
    preset = result.scores.trials[0].model.preset
    rows = [
        (name, f"{preset.weights[name]:g}", _method(expert))
        for expert in preset.experts
        for name in expert.weights
        if name in result.experts
    ]
    return Listing(["Expert", "Weight", "Method"], rows)


def _method(expert: Expert | PairwiseExpert) -> str:
    if isinstance(expert, PairwiseExpert):
        return f"pairwise: {expert.name}"
    source = getattr(expert.representation, "__name__", type(expert.representation).__name__)
    with config_context(print_changed_only=False):
        steps = [" ".join(repr(step).split()) for step in expert.steps]
    return " → ".join([source, *steps, expert.metric])


def _training(learned: set[str], enrolled: set[str]) -> str:
    if not learned:
        return "no training set"
    return f"{len(learned):,} people, of whom {len(learned & enrolled):,} are in the gallery"


def _spelled(values: dict[str, object]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items())
