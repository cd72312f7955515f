"""Results that are kept with the face that they were computed from."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from face3dx.arrays import Array
from face3dx.registration import Face

# None where a face lacks what is needed, such as colour.
Representation = Callable[[Face], Array | None]
Result = TypeVar("Result")


def once_per_face(compute: Callable[[Face], Result]) -> Callable[[Face], Result]:
    @wraps(compute)
    def remembered(face: Face) -> Result:
        if compute not in face.computed:
            face.computed[compute] = compute(face)
        return face.computed[compute]

    return remembered
