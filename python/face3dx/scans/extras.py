"""Libraries that only some formats need."""

from importlib import import_module
from typing import Any

from face3dx.errors import InputError


def import_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        way_out = f'pip install "face3dx[{extra}]"' if error.name == module else error
        raise InputError(f"reading it needs {module}: {way_out}") from error
