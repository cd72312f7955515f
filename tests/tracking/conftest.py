import pytest

import face3dx as fx
from face3dx.demo import Person, photograph, walk_up


@pytest.fixture(scope="package")
def cast():
    return {"ada": Person(0), "bob": Person(1), "stranger": Person(2)}


@pytest.fixture(scope="package")
def gallery(cast, tmp_path_factory):
    made = fx.Gallery(tmp_path_factory.mktemp("door") / "door.db")
    for name in ("ada", "bob"):
        made.enroll(name, photograph(cast[name]).scan())
    return made


@pytest.fixture(scope="package")
def walk(cast):
    """Ada's."""
    return list(walk_up(cast["ada"]))
