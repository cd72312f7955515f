import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import face3dx as fx
from face3dx import geometry
from face3dx.demo import Person, photograph, write_dataset

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")
# Whatever this machine has fetched, only the tests that ask for the face network get it.
os.environ["FACE3DX_HOME"] = str(Path(__file__).with_name("no such folder"))


@pytest.fixture(params=geometry.instruction_sets())
def each_instruction_set(request):
    before = geometry.instruction_set()
    geometry.use_instruction_set(request.param)
    yield
    geometry.use_instruction_set(before)


@pytest.fixture(scope="session")
def shot():
    return photograph(Person(7), turn=(12, -6, 4))


@pytest.fixture(scope="session")
def scan(shot):
    return shot.scan()


@pytest.fixture(scope="session")
def face(scan):
    return fx.register(scan)


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """Six people with three scans each."""
    path = tmp_path_factory.mktemp("people")
    write_dataset(path, people=6, scans=3)
    return path


@pytest.fixture(scope="session")
def people(folder):
    return fx.load_dataset(folder)


@pytest.fixture(scope="session")
def others(tmp_path_factory):
    """A training set of other people."""
    path = tmp_path_factory.mktemp("others")
    write_dataset(path, people=8, scans=3, seed=1)
    return path


@pytest.fixture(scope="session")
def shared():
    path = Path(__file__).parents[2] / "shared"
    if not (path / "data").is_dir():
        pytest.skip("needs the scans in ../shared/data, which are not part of the project")
    return path


@pytest.fixture
def network(monkeypatch):
    """The folder of dlib's weights, as FACE3DX_HOME."""
    if not (package := find_spec("face_recognition_models")):
        pytest.skip("needs the extra packaged-weights")
    home = Path(package.origin).with_name("models")
    monkeypatch.setenv("FACE3DX_HOME", str(home))
    return home


@pytest.fixture
def face3dx(tmp_path):
    """Runs the command line in a new process."""

    def run(*arguments):
        return subprocess.run(
            [sys.executable, "-m", "face3dx", *map(str, arguments)],
            capture_output=True,
            text=True,
            cwd=tmp_path,
            env=os.environ | {"COLUMNS": "140"},
        )

    return run


@pytest.fixture(scope="session")
def reshaped(face):
    """The face, with other values in place of the properties that it would compute."""

    def make(**properties):
        fields = {name: value for name, value in vars(face).items() if name != "computed"}
        return type("Reshaped", (fx.Face,), properties)(**fields)

    return make
