"""The model file. It spells its preset out, but for the default's experts, which it names."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from importlib import import_module
from types import ModuleType
from typing import IO, Any

import numpy as np

from face3dx import representations
from face3dx.errors import InputError, MissingExpertError, log
from face3dx.experts import AnyExpert, Expert, IcpBaseline, PairwiseExpert
from face3dx.files import PathLike, check_format, check_output, checked_file, reading, writing
from face3dx.fusion import Calibration, Fusion, ScoreRange
from face3dx.matching.archive import MOST_BYTES, read_archive, write_archive
from face3dx.matching.migration import FEATURES, up_to_date
from face3dx.matching.model import Model
from face3dx.presets import DEFAULT, Preset
from face3dx.registration import AverageFace, Registration
from face3dx.scans.names import appearance

FORMAT_VERSION = 2
INDEX = "face3dx-model.json"  # the first member, and so also the file's signature
REPRESENTATIONS = {
    name: getattr(representations, name)
    for name in (*representations.__all__, *representations.OF_THE_DEFAULT)
    if name not in ("Representation", "once_per_face")
}


def load_model(path: PathLike, experts: Iterable[AnyExpert] | Preset = ()) -> Model:
    """Read a model.

    Parameters
    ----------
    path : path
        A file that `Model.save` or `face3dx train` wrote.
    experts : list of experts, or Preset
        A file holds no code, so any experts of your own are passed again.

    Returns
    -------
    Model
    """
    with reading(path, "face3dx model"), checked_file(path, MOST_BYTES).open("rb") as file:
        model, stale = read_from(
            file, path, experts.experts if isinstance(experts, Preset) else experts
        )
    if stale:
        log.warning(
            "%s: %s learned from features that have changed, so the gallery's own people take"
            " the place of that. Train the model again to get the most from it.",
            path,
            ", ".join(stale),
        )
    return model


def as_model(model: Model | PathLike | None) -> Model | None:
    if isinstance(model, str | os.PathLike):
        return load_model(model)
    if not isinstance(model, Model | None):
        raise InputError(f"a model is a Model or the path of one, not {type(model).__name__}")
    return model


def model_or_default(model: Model | PathLike | None) -> Model:
    return as_model(model) or Model.blank()


def check_model_output(path: PathLike) -> None:
    check_output(path, "a face3dx model", lambda start: start[30:].startswith(INDEX.encode()))


def save_model(model: Model, path: PathLike) -> None:
    check_model_output(path)
    with writing(path) as file:
        write_to(file, model)


def write_to(file: IO[bytes], model: Model) -> None:
    preset = model.preset
    content = {
        "format": FORMAT_VERSION,
        "features": FEATURES,
        "preset": vars(preset)
        | {
            "experts": [_expert_entry(expert) for expert in preset.experts],
            "registration": asdict(preset.registration),
            "fusion": asdict(preset.fusion) if isinstance(preset.fusion, Fusion) else None,
        },
        "average": {"heights": model.average.heights, "landmarks": model.average.landmarks},
        "fitted": {
            name: [_step_state().state_of(step) for step in steps]
            for name, steps in model.fitted.items()
        },
        "ranges": {name: asdict(scores) for name, scores in model.ranges.items()},
        "learned": {name: dict(arrays) for name, arrays in model.learned.items()},
        "subjects": list(model.subjects),
        "notes": list(model.notes),
        "calibration": model.calibration and asdict(model.calibration),
        "sensors": model.sensors,
    }
    write_archive(file, INDEX, content)


def read_from(
    file: IO[bytes], path: PathLike, own_experts: Iterable[AnyExpert]
) -> tuple[Model, list[str]]:
    """And the experts whose learning had gone stale."""
    own = {expert.name: expert for expert in own_experts}
    with reading(path, "face3dx model"):
        content = read_archive(file, INDEX, _check_version)
        stale, stored = up_to_date(content), content["preset"]
        stored["experts"] = [_expert(entry, own) for entry in stored["experts"]]
        stored["registration"] = Registration(**stored["registration"])
        stored["fusion"] = Fusion(**stored["fusion"]) if stored["fusion"] else DEFAULT.fusion
        preset = Preset(**stored)
        average = AverageFace(preset.registration, **content["average"])
        if average.landmarks.shape != (7, 3) or not np.isfinite(average.points).all():
            raise InputError("its average face is damaged")
        states = content["fitted"]
        return Model(
            preset,
            average,
            {
                e.name: _fitted_steps(e, states[e.name])
                for e in preset.first_stage
                if e.name in states
            },
            {name: ScoreRange(**scores) for name, scores in content["ranges"].items()},
            content["learned"],
            content["subjects"],
            content["notes"],
            content["calibration"] and Calibration.from_dict(content["calibration"]),
            content["sensors"],
        ), stale


def without(stored: IO[bytes], subject: str, file: IO[bytes]) -> bool:
    """Write a model without the name of one of its people, if it has it; and with no one's face.

    What they taught it stays. This needs none of the experts' code.
    """
    content = read_archive(stored, INDEX, _check_version)
    kept = [name for name in content["subjects"] if appearance(name) != appearance(subject)]
    if kept == content["subjects"]:
        return False
    up_to_date(content)
    write_archive(
        file, INDEX, content | {"format": FORMAT_VERSION, "features": FEATURES, "subjects": kept}
    )
    return True


def _step_state() -> ModuleType:
    """It imports scikit-learn, which a model of the default preset does not need."""
    return import_module("face3dx.matching.step_state")


def _check_version(content: Any) -> None:
    check_format(content["format"], FORMAT_VERSION)
    check_format(content.get("features", 1), FEATURES)


def _expert_entry(expert: AnyExpert) -> dict[str, Any]:
    if expert in DEFAULT.experts:
        return {"name": expert.name, "default": True}
    if isinstance(expert, PairwiseExpert):
        return {"name": expert.name} | (
            {"settings": vars(expert)} if type(expert) is IcpBaseline else {}
        )
    named = [name for name, known in REPRESENTATIONS.items() if known is expert.representation]
    if not named or not all(map(_step_state().is_ours, expert.steps)):
        return {"name": expert.name, "metric": expert.metric}
    return {
        "name": expert.name,
        "representation": named[0],
        "steps": list(map(_step_state().recipe_of, expert.steps)),
        "metric": expert.metric,
        "weight": expert.weight,
    }


def _expert(entry: dict[str, Any], own_experts: Mapping[str, Any]) -> AnyExpert:
    name = entry["name"]
    if "default" in entry:
        return {expert.name: expert for expert in DEFAULT.experts}[name]
    if "settings" in entry:
        return IcpBaseline(**entry["settings"])
    if "representation" in entry:
        features = _step_state().from_recipes(entry["steps"])
        representation = REPRESENTATIONS[entry["representation"]]
        return Expert(name, representation, features, entry["metric"], entry["weight"])
    if name not in own_experts:
        raise MissingExpertError(
            f"the expert {name} is your own, and a model file holds no code."
            " Pass it again: load_model(path, experts=[...])"
        )
    if getattr(own_experts[name], "metric", None) != entry.get("metric"):
        raise InputError(f"the expert {name} was trained with the metric {entry['metric']}")
    return own_experts[name]


def _fitted_steps(expert: Expert, states: list[dict[str, Any]]) -> list[Any]:
    if len(states) != len(expert.learned_steps):
        raise InputError(f"the expert {expert.name} was trained with other feature steps")
    return [
        _step_state().with_state(*pair) for pair in zip(expert.learned_steps, states, strict=True)
    ]
