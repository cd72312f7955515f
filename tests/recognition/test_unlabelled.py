"""`embed` and `cluster`."""

import csv
import json
import shutil

import numpy as np
import pytest

import face3dx as fx

NOTHING = fx.Scan(np.zeros((1, 3)))


@pytest.fixture(scope="module")
def faces(people):
    return list(map(fx.register, people.scans))


@pytest.fixture(scope="module")
def truth(people):
    return np.unique(people.subjects, return_inverse=True)[1]


def test_vectors_rank_the_right_person_first(faces, truth, request):
    without = fx.embed([*faces, NOTHING])
    request.getfixturevalue("network")
    for vectors in (without, fx.embed([*faces, NOTHING])):
        assert vectors.dtype == np.float32 and vectors.shape == without.shape
        rows, failed = vectors[:-1], vectors[-1]
        assert np.isnan(failed).all() and np.linalg.norm(rows, axis=1) == pytest.approx(1, abs=1e-5)
        assert (truth[(rows @ rows.T - 2 * np.eye(len(rows))).argmax(axis=1)] == truth).all()
    assert not np.allclose(vectors[0], without[0], atol=1e-3)


def test_a_vector_depends_on_its_scan_alone(faces, people):
    bare = fx.Scan(people.scans[1].points)
    together = fx.embed([faces[0], bare, faces[5]])
    assert together[1] == pytest.approx(fx.embed([bare])[0], abs=1e-6)
    assert together[0] == pytest.approx(fx.embed([faces[0]], n_jobs=1)[0], abs=1e-6)
    assert together[1] @ together[0] > together[1] @ together[2]
    assert fx.embed([]).shape == (0, together.shape[1])


def test_a_papers_model_gives_vectors_too(faces, people, truth):
    rows = fx.embed(faces[:9], fx.train(faces, people.subjects, "2005"))
    assert (truth[(rows @ rows.T - 2 * np.eye(9)).argmax(axis=1)] == truth[:9]).all()


def test_clusters_are_the_people_in_any_order(faces, truth):
    assert fx.cluster([*faces, NOTHING]).tolist() == [*truth, -1]
    order = np.random.default_rng(0).permutation(len(faces))[:12]
    labels = fx.cluster([faces[scan] for scan in order], n_jobs=1)
    assert ((labels[:, None] == labels) == (truth[order, None] == truth[order])).all()
    assert fx.cluster(faces[::3]).tolist() == list(range(6))
    assert fx.cluster(faces[:1]).tolist() == [0]
    assert fx.cluster([NOTHING]).tolist() == [-1] and fx.cluster([]).tolist() == []


def test_a_flat_folder_becomes_a_manifest_and_vectors(face3dx, people, truth, tmp_path):
    (flat := tmp_path / "flat").mkdir()
    for number, scan in enumerate(people.scans[:9]):
        np.save(flat / f"={number}.npy", scan.points)
    np.save(flat / "wall.npy", np.random.default_rng(0).random((2000, 3)) * (300, 300, 1))
    run = face3dx("cluster", "flat", "--out", "flat/people.csv", "--json", "-")
    assert json.loads(run.stdout)["failed"] == ["wall.npy"]
    data = fx.load_dataset(flat / "people.csv")
    assert data.subjects.tolist() == [f"person-{label + 1}" for label in truth[:9]]
    assert all(path.startswith("./=") for path in data.paths)
    again = face3dx("cluster", "flat", "--out", "flat/people.csv")
    assert again.returncode == 2 and "kept" in again.stderr

    assert face3dx("embed", "flat/people.csv", "v.npz").returncode == 0
    assert fx.evaluate(data, embeddings={"own": tmp_path / "v.npz"}).experts["own"] == 1
    np.savez(tmp_path / "theirs.npz", [1])
    assert face3dx("embed", "flat", "theirs.npz").returncode == 2


def test_doubtful_labels_and_second_names_are_listed(face3dx, folder, people, tmp_path):
    shutil.copytree(folder, tmp_path / "scans")
    files = [people.scans.files[scan].path.relative_to(folder) for scan in (*range(12), 15)]
    rows = list(zip(files, "aaa" + "bbb" + "ccd" + "eae" + "b", strict=True))
    with (tmp_path / "scans/labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("path", "subject"), *rows])
    result = json.loads(face3dx("cluster", "scans/labels.csv", "--json", "-").stdout)
    assert result["twice"] == [["c", "d"]]
    assert result["doubtful"] == [
        {"path": str(rows[10][0]), "subject": "a", "looks_like": "e"},
        {"path": str(rows[12][0]), "subject": "b", "looks_like": None},
    ]
