import json
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import face3dx as fx
from face3dx.representations import depth_image


def trained(others, preset="default"):
    data = fx.load_dataset(others)
    return fx.train(data.scans, data.subjects, preset)


def scores(model, people):
    recognizer = fx.Recognizer(model=model).fit(people.scans[:9:3], people.subjects[:9:3])
    return recognizer.decision_function(people.scans[1:9:3])


@pytest.fixture(scope="module")
def model(others):
    return trained(others)


@pytest.fixture
def file(model, tmp_path):
    model.save(tmp_path / "lab.f3m")
    return tmp_path / "lab.f3m"


def test_a_saved_model_is_private_and_gives_the_same_bits(model, file, people):
    assert file.stat().st_mode & 0o777 == 0o600
    expected = scores(model, people)
    assert_array_equal(expected.argmax(axis=1), range(3))
    assert_array_equal(scores(fx.load_model(file), people), expected)


def test_a_model_can_be_given_by_its_path(model, file, people, scan, tmp_path):
    assert_array_equal(fx.register(scan, str(file)).points, fx.register(scan, model).points)
    assert fx.evaluate(people[:6], model=file).rank1 == 1
    fx.Gallery(tmp_path / "g.db", file).rebuild(file)
    assert fx.Gallery(tmp_path / "g.db", model).subjects() == []


def test_own_experts_are_passed_again(others, people, tmp_path):
    features = make_pipeline(StandardScaler(), PCA(5, svd_solver="full"))
    own = fx.Expert("MINE", depth_image, features, "cosine")
    model = trained(others, fx.Preset("mine", [own]))
    model.save(tmp_path / "lab.f3m")
    with pytest.raises(fx.InputError, match="MINE is your own"):
        fx.load_model(tmp_path / "lab.f3m")
    with pytest.raises(fx.InputError, match="other feature steps"):
        fx.load_model(tmp_path / "lab.f3m", [fx.Expert("MINE", depth_image, None, "cosine")])
    loaded = fx.load_model(tmp_path / "lab.f3m", experts=[own])
    assert_array_equal(scores(loaded, people), scores(model, people))


def test_only_a_model_is_replaced(model, file):
    before = file.read_bytes()
    model.save(file)
    assert file.read_bytes() == before
    file.write_text("notes")
    with pytest.raises(fx.InputError, match="kept"):
        model.save(file)
    assert file.read_text() == "notes" and list(file.parent.iterdir()) == [file]


def rewrite(file, change):
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def test_a_newer_format_is_refused(file):
    rewrite(
        file, lambda members: members.update({"face3dx-model.json": json.dumps({"format": 99})})
    )
    with pytest.raises(fx.InputError, match="Upgrade"):
        fx.load_model(file)


def test_what_was_learned_on_older_features_is_learned_again(
    model, file, people, monkeypatch, caplog
):
    monkeypatch.setattr("face3dx.matching.model_file.FEATURES", 99)
    monkeypatch.setattr("face3dx.matching.migration.CHANGED_IN", {"ProjectiveIcp": 99})
    stale = fx.load_model(file)
    assert model.learned and not stale.learned and stale.calibration is None
    assert len(caplog.messages) == 1 and "ProjectiveIcp" in caplog.messages[0]
    recognizer = fx.Recognizer(model=stale).fit(people.scans[:6], people.subjects[:6])
    assert "ProjectiveIcp" in recognizer.matcher_.model.learned


def test_pickled_arrays_are_refused(file, tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}], dtype=object))
    rewrite(
        file, lambda members: members.update({"0.npy": (tmp_path / "objects.npy").read_bytes()})
    )
    with pytest.raises(fx.InputError, match=r"lab\.f3m"):
        fx.load_model(file)


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b[:20_000] + bytes(64) + b[20_064:]]
)
def test_damage_is_noticed(file, damage):
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(fx.InputError, match=r"lab\.f3m"):
        fx.load_model(file)
