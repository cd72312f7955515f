"""Made the files beside it, from demo faces. They stand for what users hold: never replace them.

For a new format, add new ones under its number. A file that exists is left as it is.
Release 0.1.0 wrote format 1, and also a gallery of four names that it alone took for different.
"""

from pathlib import Path

import face3dx as fx
from face3dx.demo import Person, photograph

FORMAT, FOLDER = 2, Path(__file__).parent
NAMES = ["Ada", "José", "O'Neil"]


def scans(people):
    return [photograph(Person(person), spacing=3).scan() for person in people]


def stored_model(name, preset):
    if not (path := FOLDER / f"{name}-{FORMAT}.f3m").exists():
        fx.train(scans(range(10, 19)), [f"person{i}" for i in range(10, 19)], preset).save(path)
    return fx.load_model(path)


def store_gallery(name, model, subjects):
    if not (path := FOLDER / f"{name}-{FORMAT}.db").exists():
        gallery = fx.Gallery(path, model, false_match_rate=0.05)
        gallery.enroll_all(scans(range(1, len(subjects) + 1)), subjects)


if __name__ == "__main__":
    store_gallery("gallery", None, NAMES)
    store_gallery("gallery-with-model", stored_model("model", "default"), NAMES)
    store_gallery("gallery-with-2005-model", stored_model("model-2005", "2005"), NAMES)
