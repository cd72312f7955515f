"""Feature steps as plain data: which step it is, and what it has learned."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from face3dx import features
from face3dx.errors import InputError

OUR_STEPS = {name: getattr(features, name) for name in features.__all__}


def is_ours(step: Any) -> bool:
    return OUR_STEPS.get(type(step).__name__) is type(step)


def recipe_of(step: Any) -> dict[str, Any]:
    return {"step": type(step).__name__, "settings": step.get_params()}


def from_recipes(recipes: list[dict[str, Any]]) -> Any:
    steps = [OUR_STEPS[recipe["step"]](**recipe["settings"]) for recipe in recipes]
    return make_pipeline(*steps) if steps else None


def state_of(step: Any) -> dict[str, Any]:
    """Whatever fitting added to the step."""
    settings = step.get_params(deep=False)
    learned = {name: value for name, value in vars(step).items() if name not in settings}
    return {"step": type(step).__name__, "learned": _plain(learned, type(step).__name__)}


def with_state(step: Any, state: dict[str, Any]) -> Any:
    if type(step).__name__ != state["step"]:
        raise InputError(f"it was trained with {state['step']}, not {type(step).__name__}")
    fitted = clone(step)
    vars(fitted).update(state["learned"])
    return fitted


def _plain(value: Any, step: str) -> Any:
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {key: _plain(item, step) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, step) for item in value]
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return value
    if value is None or isinstance(value, str | int | float | np.bool_ | np.integer | np.floating):
        return value
    raise InputError(
        f"{step} cannot be saved: it learned a {type(value).__name__}, and a model file holds"
        " only numbers, text and arrays"
    )
