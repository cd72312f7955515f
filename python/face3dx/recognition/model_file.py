"""The model file. It spells its preset out, so it opens the same whatever the presets become."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import IO, Any

import numpy as np
from sklearn.pipeline import make_pipeline

from face3dx.arrays import Array
from face3dx.errors import InputError, MissingExpertError
from face3dx.experts import Edges, Expert, IcpBaseline, PairwiseExpert, Realignment
from face3dx.experts.pairwise import Learned
from face3dx.files import PathLike, check_format, check_output, checked_file, reading, writing
from face3dx.fusion import Fusion, ScoreRange
from face3dx.recognition import step_state
from face3dx.recognition.archive import MOST_BYTES, read_archive, write_archive
from face3dx.recognition.preset import Preset
from face3dx.recognition.strangers import Stranger
from face3dx.registration import AverageFace, Registration
from face3dx.representations import REPRESENTATIONS
from face3dx.scans.names import appearance

FORMAT_VERSION = 1
OUR_PAIRWISE = {kind.__name__: kind for kind in (Edges, IcpBaseline, Realignment)}
INDEX = "face3dx-model.json"  # the first member, and so also the file's signature


def check_model_output(path: PathLike) -> None:
    check_output(path, "a face3dx model", lambda start: start[30:].startswith(INDEX.encode()))


def write(path: PathLike, **fields: Any) -> None:
    check_model_output(path)
    with writing(path) as file:
        write_to(file, **fields)


def write_to(
    file: IO[bytes],
    preset: Preset,
    average: AverageFace,
    fitted: Mapping[str, list[Any]],
    ranges: Mapping[str, ScoreRange],
    learned: Mapping[str, Learned],
    subjects: Sequence[str],
    notes: Sequence[str],
    strangers: Sequence[Stranger],
    stranger_pairs: Array | None,
) -> None:
    content = {
        "format": FORMAT_VERSION,
        "preset": {
            "name": preset.name,
            "experts": [_expert_entry(expert) for expert in preset.experts],
            "registration": asdict(preset.registration),
            "fusion": asdict(preset.fusion),
            "normalizer": preset.normalizer,
            "shortlist": preset.shortlist,
        },
        "average": {"heights": average.heights, "landmarks": average.landmarks},
        "fitted": {name: list(map(step_state.state_of, steps)) for name, steps in fitted.items()},
        "ranges": {name: asdict(scores) for name, scores in ranges.items()},
        "learned": {name: dict(arrays) for name, arrays in learned.items()},
        "subjects": list(subjects),
        "notes": list(notes),
        "strangers": list(map(vars, strangers)),
        "stranger_pairs": stranger_pairs,
    }
    write_archive(file, INDEX, content)


def read(path: PathLike, own_experts: Sequence[Expert | PairwiseExpert]) -> dict[str, Any]:
    with reading(path, "face3dx model"), checked_file(path, MOST_BYTES).open("rb") as file:
        return read_from(file, path, own_experts)


def read_from(
    file: IO[bytes], path: PathLike, own_experts: Sequence[Expert | PairwiseExpert]
) -> dict[str, Any]:
    """The fields of a `Model`."""
    own = {expert.name: expert for expert in own_experts}
    with reading(path, "face3dx model"):
        content = read_archive(file, INDEX, _check_version)
        stored = content["preset"]
        stored["experts"] = [_expert(entry, own) for entry in stored["experts"]]
        stored["registration"] = Registration(**stored["registration"])
        preset = Preset(**stored | {"fusion": Fusion(**stored["fusion"])})
        average = AverageFace(preset.registration, **content["average"])
        if average.landmarks.shape != (7, 3) or not np.isfinite(average.points).all():
            raise InputError("its average face is damaged")
        return {
            "preset": preset,
            "average": average,
            "fitted": {
                expert.name: _fitted_steps(expert, content["fitted"][expert.name])
                for expert in preset.first_stage
                if expert.name in content["fitted"]
            },
            "ranges": {name: ScoreRange(**scores) for name, scores in content["ranges"].items()},
            "learned": content["learned"],
            "subjects": content["subjects"],
            "notes": content["notes"],
            "strangers": [Stranger(**fields) for fields in content["strangers"]],
            "stranger_pairs": content["stranger_pairs"],
        }


def without(stored: IO[bytes], subject: str, file: IO[bytes]) -> bool:
    """Write a model with neither the name nor the face of one of its people, if it has them.

    What they taught it stays. This needs none of the experts' code.
    """
    content = read_archive(stored, INDEX, _check_version)
    gone = {name for name in content["subjects"] if appearance(name) == appearance(subject)}
    if not gone:
        return False
    content["subjects"] = [name for name in content["subjects"] if name not in gone]
    content["strangers"] = [kept for kept in content["strangers"] if kept["subject"] not in gone]
    write_archive(file, INDEX, content)
    return True


def _check_version(content: Any) -> None:
    check_format(content["format"], FORMAT_VERSION)


def _expert_entry(expert: Expert | PairwiseExpert) -> dict[str, Any]:
    if isinstance(expert, PairwiseExpert):
        ours = type(expert) in OUR_PAIRWISE.values()
        return {"name": expert.name} | ({"settings": vars(expert)} if ours else {})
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


def _expert(entry: dict[str, Any], own_experts: Mapping[str, Any]) -> Expert | PairwiseExpert:
    name = entry["name"]
    if "settings" in entry:
        return OUR_PAIRWISE[name](**entry["settings"])
    if "representation" in entry:
        steps = list(map(step_state.from_recipe, entry["steps"]))
        features = make_pipeline(*steps) if steps else None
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
    return list(map(step_state.with_state, expert.learned_steps, states))
