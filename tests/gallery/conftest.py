import shutil
from functools import cache

import pytest

import face3dx as fx
from face3dx.demo import Person, photograph

PEOPLE = 20


@cache
def scan_of(person, take=0, spacing=2.4, noise=0.4):
    """The first take is frontal and neutral."""
    turn = [(0, 0, 0), (15, -5, 3), (-20, 8, 0), (8, 12, -5)][take]
    shot = photograph(Person(100 + person), 10 * person + take, "neutral", turn, noise, spacing)
    return shot.scan()


@pytest.fixture(scope="session")
def take():
    return scan_of


@pytest.fixture(scope="session")
def staff_file(tmp_path_factory):
    """Twenty people, p0 to p19. Tests that change it use `staff`."""
    path = tmp_path_factory.mktemp("gallery") / "staff.db"
    fx.Gallery(path).enroll_all(map(scan_of, range(PEOPLE)), [f"p{i}" for i in range(PEOPLE)])
    return path


@pytest.fixture
def staff(staff_file, tmp_path):
    return fx.Gallery(shutil.copy(staff_file, tmp_path / "staff.db"))


@pytest.fixture(scope="session")
def model():
    """Trained on twenty other people."""
    shots = [(50 + person, take) for person in range(PEOPLE) for take in range(1 + (person < 4))]
    return fx.train([scan_of(*shot) for shot in shots], [f"trainee{p - 50}" for p, _ in shots])
