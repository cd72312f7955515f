"""The fields of a JSON object, which a file may leave out or fill with anything."""

from typing import Any

from face3dx.arrays import Array, as_numbers
from face3dx.errors import InputError

KINDS = {dict: "an object", list: "a list", str: "text", int: "a whole number"}


def field_of[T](parent: Any, name: str, kind: type[T], default: T | None = None) -> T:
    value = parent.get(name, default) if isinstance(parent, dict) else None
    if not isinstance(value, kind):
        raise InputError(f'its field "{name}" is missing, or is not {KINDS[kind]}')
    return value


def items_of[T](parent: Any, name: str, kind: type[T]) -> list[T]:
    """A list that is left out is empty."""
    items: list[T] = field_of(parent, name, list, [])
    if not all(isinstance(item, kind) for item in items):
        raise InputError(f'an item of its field "{name}" is not {KINDS[kind]}')
    return items


def numbers_of(parent: dict[str, Any], name: str, *default: float) -> Array:
    """As many as the default has."""
    numbers = as_numbers(parent.get(name, default), f'its field "{name}"').flatten()
    if len(numbers) != len(default):
        raise InputError(f'its field "{name}" has {len(numbers):,} numbers, not {len(default)}')
    return numbers
