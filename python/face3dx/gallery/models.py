"""The model inside a gallery: one that was given, or what it learns from its own people."""

import hashlib
import io
from dataclasses import replace

import numpy as np

from face3dx.gallery.index import Index
from face3dx.gallery.store import GALLERY, Store
from face3dx.recognition import Model, model_file
from face3dx.recognition.presets import DEFAULT
from face3dx.recognition.samples import sketchers, templates_of
from face3dx.registration import starting_face
from face3dx.threads import batches

LARGEST_CODE = 1024  # numbers in a template that is still worth searching through
CHUNK = 256  # scans


def blank_model() -> Model:
    """The generated face belongs to nobody, so no removal makes every scan be registered again."""
    return Model(DEFAULT, starting_face(DEFAULT.registration))


def fingerprint(model: Model) -> str:
    """Of all that makes templates. The people whom it names or keeps can be removed from it."""
    bare = replace(model, subjects=(), notes=(), strangers=(), stranger_pairs=None)
    return hashlib.sha256(_as_bytes(bare)).hexdigest()[:16]


def put_model(store: Store, model: Model) -> None:
    store.put(GALLERY, "model", _as_bytes(replace(model, notes=())))  # notes name files
    store.new_epoch()


def stored_model(store: Store, given: Model | None) -> Model:
    """Experts that are the user's own code come from the model that was given."""
    own = given.preset.experts if given else ()
    return Model(**model_file.read_from(io.BytesIO(store.get(GALLERY, "model")), store.path, own))


def remove_from_model(store: Store, subject: str) -> bool:
    """Whether the subject was among the people whom it was trained on."""
    file = io.BytesIO()
    if found := model_file.without(io.BytesIO(store.get(GALLERY, "model")), subject, file):
        store.put(GALLERY, "model", file.getvalue())
    return found


def learn_from(store: Store, model: Model, scans: list[int], subjects: list[str]) -> Model:
    """Fit the first stage to these enrolled scans, and make every scan's templates again."""
    faces = [store.arrays(scan, "descriptions") for scan in scans]
    labels = np.unique(subjects, return_inverse=True)[1]
    fitted = {
        expert.name: expert.fit((face.get(expert.name) for face in faces), labels)
        for expert in model.preset.first_stage
        if any(expert.name in face for face in faces)
    }
    model = replace(model, fitted=fitted)
    put_model(store, model)
    store.set(learned_from=scans)
    make_templates(store, model)
    return model


def make_templates(store: Store, model: Model) -> None:
    index = empty_index(model)
    for scans in batches((row.id for row in store.rows()), CHUNK):
        made = templates_of(model, [store.arrays(scan, "descriptions") for scan in scans])
        for scan, templates in zip(scans, made, strict=True):
            store.put_arrays(scan, "templates", templates)
            store.set_code(scan, index.code_of(templates))


def empty_index(model: Model) -> Index:
    """Over the experts that learn a small template, and the sketches."""
    sizes = {
        expert.name: size
        for expert in model.experts
        for last in model.fitted[expert.name][-1:]
        if expert.weight and 0 < (size := getattr(last, "n_features_out_", 0)) <= LARGEST_CODE
    }
    sizes |= {name: step.n_features_out_ for name, step in sketchers(model).items()}
    return Index(sizes, model.preset.weights)


def _as_bytes(model: Model) -> bytes:
    file = io.BytesIO()
    model_file.write_to(file, **vars(model))
    return file.getvalue()
