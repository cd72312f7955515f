"""What is learned from training scans."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.experts import Expert, PairwiseExpert
from face3dx.experts.pairwise import Learned
from face3dx.files import PathLike
from face3dx.fusion import ScoreRange
from face3dx.recognition import model_file
from face3dx.recognition.batch import read_and_locate
from face3dx.recognition.preset import Preset
from face3dx.recognition.presets import DEFAULT
from face3dx.recognition.strangers import Stranger
from face3dx.registration import AverageFace, Face, align, starting_face
from face3dx.scans import ScanLike
from face3dx.threads import one_blas_thread


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    preset: Preset
    average: AverageFace
    # By expert. One that had nothing to learn from, as without colour, is absent.
    fitted: Mapping[str, list[Any]] = field(default_factory=dict)
    ranges: Mapping[str, ScoreRange] = field(default_factory=dict)
    learned: Mapping[str, Learned] = field(default_factory=dict)  # by pairwise expert
    subjects: Sequence[str] = ()  # whom it learned from, so that an evaluation can tell
    notes: Sequence[str] = ()  # where training had to depart from the preset
    # For a gallery's calibration: some of those people, and (distances, people, people) among more.
    strangers: Sequence[Stranger] = ()
    stranger_pairs: Array | None = None

    @property
    def experts(self) -> list[Expert]:
        """Those of the first stage that are ready for use."""
        return [expert for expert in self.preset.first_stage if expert.name in self.fitted]

    def save(self, path: PathLike) -> None:
        """Write the model for its owner's eyes only. Only another model file is replaced."""
        model_file.write(path, **vars(self))

    def __repr__(self) -> str:
        return f"Model({self.preset.name!r}, learned from {len(self.subjects)} people)"

    def __deepcopy__(self, memo: Any) -> "Model":
        return self  # immutable, and scikit-learn's clone would copy it


def load_model(path: PathLike, experts: Iterable[Expert | PairwiseExpert] | Preset = ()) -> Model:
    """Read a model. A file holds no code, so any `experts` of your own are passed again."""
    own = experts.experts if isinstance(experts, Preset) else experts
    return Model(**model_file.read(path, list(own)))


def as_model(model: Model | PathLike | None) -> Model | None:
    if isinstance(model, str | os.PathLike):
        return load_model(model)
    if not isinstance(model, Model | None):
        raise InputError(f"a model is a Model or the path of one, not {type(model).__name__}")
    return model


def register(scan: ScanLike, model: Model | PathLike | None = None) -> Face:
    """Find the face, and align it to the model's average face or else to the generated one."""
    model = as_model(model)
    with one_blas_thread():
        average = model.average if model else starting_face(DEFAULT.registration)
        return align(read_and_locate(scan), average)
