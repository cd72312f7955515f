"""The model file. It spells its preset out, so it opens the same whatever the presets become."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from sklearn.pipeline import make_pipeline

from face3dx.errors import InputError
from face3dx.experts import Expert
from face3dx.files import PathLike, check_output, checked_file, reading, writing
from face3dx.fusion import ScoreRange
from face3dx.recognition import step_state
from face3dx.recognition.archive import MOST_BYTES, read_archive, write_archive
from face3dx.recognition.preset import Preset
from face3dx.registration import AverageFace, Registration
from face3dx.representations import REPRESENTATIONS

FORMAT_VERSION = 1
INDEX = "face3dx-model.json"  # the first member, and so also the file's signature


def check_model_output(path: PathLike) -> None:
    check_output(path, "a face3dx model", lambda start: start[30:].startswith(INDEX.encode()))


def write(
    path: PathLike,
    preset: Preset,
    average: AverageFace,
    fitted: Mapping[str, list[Any]],
    ranges: Mapping[str, ScoreRange],
    subjects: Sequence[str],
    notes: Sequence[str],
) -> None:
    check_model_output(path)
    content = {
        "format": FORMAT_VERSION,
        "preset": {
            "name": preset.name,
            "experts": [_expert_entry(expert) for expert in preset.experts],
            "registration": asdict(preset.registration),
            "normalizer": preset.normalizer,
        },
        "average": {"heights": average.heights, "landmarks": average.landmarks},
        "fitted": {name: list(map(step_state.state_of, steps)) for name, steps in fitted.items()},
        "ranges": {name: asdict(scores) for name, scores in ranges.items()},
        "subjects": list(subjects),
        "notes": list(notes),
    }
    with writing(path) as file:
        write_archive(file, INDEX, content)


def read(path: PathLike, own_experts: Mapping[str, Expert]) -> dict[str, Any]:
    """The fields of a `Model`."""
    with reading(path, "face3dx model"), checked_file(path, MOST_BYTES).open("rb") as file:
        content = read_archive(file, INDEX, _check_version)
        stored = content["preset"]
        experts = {entry["name"]: _expert(entry, own_experts) for entry in stored["experts"]}
        settings = Registration(**stored["registration"])
        average = AverageFace(settings, **content["average"])
        if average.landmarks.shape != (7, 3) or not np.isfinite(average.points).all():
            raise InputError("its average face is damaged")
        return {
            "preset": Preset(
                stored["name"], list(experts.values()), settings, stored["normalizer"]
            ),
            "average": average,
            "fitted": {
                name: _fitted_steps(experts[name], states)
                for name, states in content["fitted"].items()
            },
            "ranges": {name: ScoreRange(**content["ranges"][name]) for name in content["fitted"]},
            "subjects": content["subjects"],
            "notes": content["notes"],
        }


def _check_version(content: Any) -> None:
    if content["format"] > FORMAT_VERSION:
        raise InputError(
            f"has format {content['format']}, but this face3dx reads up to {FORMAT_VERSION}."
            " Upgrade face3dx."
        )


def _expert_entry(expert: Expert) -> dict[str, Any]:
    named = [name for name, known in REPRESENTATIONS.items() if known is expert.representation]
    if not named or not all(map(step_state.is_ours, expert.steps)):
        return {"name": expert.name, "metric": expert.metric}
    return {
        "name": expert.name,
        "representation": named[0],
        "steps": list(map(step_state.recipe_of, expert.steps)),
        "metric": expert.metric,
        "weight": expert.weight,
    }


def _expert(entry: dict[str, Any], own_experts: Mapping[str, Expert]) -> Expert:
    name = entry["name"]
    if "representation" in entry:
        steps = list(map(step_state.from_recipe, entry["steps"]))
        features = make_pipeline(*steps) if steps else None
        representation = REPRESENTATIONS[entry["representation"]]
        return Expert(name, representation, features, entry["metric"], entry["weight"])
    if name not in own_experts:
        raise InputError(
            f"the expert {name} is your own, and a model file holds no code."
            " Pass it again: load_model(path, experts=[...])"
        )
    if own_experts[name].metric != entry["metric"]:
        raise InputError(f"the expert {name} was trained with the metric {entry['metric']}")
    return own_experts[name]


def _fitted_steps(expert: Expert, states: list[dict[str, Any]]) -> list[Any]:
    if len(states) != len(expert.learned_steps):
        raise InputError(f"the expert {expert.name} was trained with other feature steps")
    return list(map(step_state.with_state, expert.learned_steps, states))
