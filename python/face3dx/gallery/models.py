"""The models inside a gallery: one that was given, and what its own people add to that."""

import hashlib
import io
from collections.abc import Container
from dataclasses import replace

from face3dx.matching import Model, model_file
from face3dx.presets import DEFAULT
from face3dx.storage.store import GALLERY, Store


def fingerprint(model: Model) -> str:
    """Of all that makes a score. The people whom it names can be removed from it."""
    return hashlib.sha256(as_bytes(replace(model, subjects=()))).hexdigest()[:16]


def as_bytes(model: Model) -> bytes:
    file = io.BytesIO()
    model_file.write_to(file, replace(model, notes=()))  # notes name files
    return file.getvalue()


def untrained(experts: Container[str]) -> Model:
    """The default preset with the first stage that is named, whether or not it can run here."""
    others = [expert.name for expert in DEFAULT.first_stage if expert.name not in experts]
    return replace(Model.blank(), preset=DEFAULT.without(*others))


def stored_model(store: Store, given: Model | None, kind: str = "model") -> Model:
    """Experts that are the user's own code come from the model that was given."""
    if kind == "model" and store.setting("model") is None:
        return untrained(store.setting("experts", Model.blank().preset.weights))
    own = given.preset.experts if given else ()
    return model_file.read_from(io.BytesIO(store.get(GALLERY, kind)), store.path, own)[0]


def remove_from_model(store: Store, subject: str) -> bool:
    """Whether the subject was among the people whom it was trained on."""
    file = io.BytesIO()
    if found := store.setting("model") and model_file.without(
        io.BytesIO(store.get(GALLERY, "model")), subject, file
    ):
        store.put(GALLERY, "model", file.getvalue())
    return bool(found)
