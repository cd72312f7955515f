"""Made the files beside it, from demo faces. They stand for what users hold: never replace them.

For a new format, add new ones under its number.
"""

from dataclasses import replace
from pathlib import Path

import face3dx as fx
from face3dx.demo import Person, photograph

FORMAT, FOLDER = 1, Path(__file__).parent


def scans(people):
    return [photograph(Person(person), spacing=3).scan() for person in people]


if __name__ == "__main__":
    model = fx.train(scans(range(10, 19)), [f"person{i}" for i in range(10, 19)])
    model = replace(model, strangers=model.strangers[:3])  # to keep the files small
    model.save(FOLDER / f"model-{FORMAT}.f3m")
    for name, given in (("gallery", None), ("gallery-with-model", model)):
        gallery = fx.Gallery(FOLDER / f"{name}-{FORMAT}.db", given, false_match_rate=0.05)
        gallery.enroll_all(scans([1, 2, 3]), ["Ada", "José", "O'Neil"])
