import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_curve

import face3dx as fx
from face3dx.representations import normals, point_cloud

PRESET = fx.Preset(
    "two",
    [fx.Expert("SN", normals, None, "sum_l2"), fx.Expert("../PC", point_cloud, None, "sum_l2")],
)
NAMES = ["007", "7", "José", "=SUM(A1)", '<b>,"', "O'Neil"]


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def result(people, tmp_path_factory):
    """Two probes change places and one is damaged, so that there are errors to count."""
    home = tmp_path_factory.mktemp("odd")
    (home / "damaged.ply").write_text("ply")
    paths = [file.path for file in people.scans.files]
    paths[1], paths[4], paths[8] = paths[4], paths[1], "damaged.ply"
    with (home / "list.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [("path", "subject"), *zip(paths, np.repeat(NAMES, 3), strict=True)]
        )
    return fx.evaluate(home / "list.csv", PRESET)


def test_the_scores_give_the_figures_again(result, tmp_path):
    result.scores.save(tmp_path)
    figures = [("experts.csv", *item) for item in result.experts.items()]
    for file, column, rank1 in [*figures, ("fused.csv", "score", result.rank1)]:
        rows = table(tmp_path / file)
        scored = [[r for r in rows if r["probe"] == p.path and r[column]] for p in result.probes]
        best = [max(pairs, key=lambda row: float(row[column])) for pairs in scored if pairs]
        assert len(rows) == 12 * 6 and sum(row["genuine"] == "1" for row in best) / 12 == rank1 < 1

    labels, scores = np.loadtxt(tmp_path / "fused.txt").T  # as bob.measure.load.split does
    rates = result.verification
    assert [(labels == 1).sum(), (labels == -1).sum()] == [rates.genuine, rates.impostor]
    accepted, hits, _ = roc_curve(labels, scores, drop_intermediate=False)
    ours = set(zip(np.round(rates.false_accept, 9), np.round(rates.false_reject, 9), strict=True))
    assert ours <= set(zip(accepted.round(9), (1 - hits).round(9), strict=True))
    written = [float(row["SN"]) for row in table(tmp_path / "experts.csv") if row["SN"]]
    assert [s for s in np.loadtxt(tmp_path / "expert-SN.txt")[:, 1] if s >= min(written)] == written


@pytest.mark.parametrize(
    ("file", "source", "column"),
    [("fused.txt", "fused.csv", "one_to_one"), ("expert-SN.txt", "experts.csv", "SN")],
)
def test_a_failed_probe_scores_below_all_others(result, tmp_path, file, source, column):
    result.scores.save(tmp_path)
    written = [float(row[column]) for row in table(tmp_path / source) if row[column]]
    pairs = np.loadtxt(tmp_path / file)
    assert_allclose(pairs[pairs[:, 1] < min(written)], [[1, min(written) - np.ptp(written)]])


def test_control_characters_are_spelled_out(people, tmp_path):
    names = np.repeat(["a\x1b[2J", "\tb\r\nc", "d\u202e"], 6)
    preset = fx.Preset("one", [fx.Expert("S\nN", normals, None, "sum_l2")])
    scores = fx.evaluate(replace(people, subjects=names), preset).scores
    for _ in range(2):  # the second export must know the first one's files
        scores.save(tmp_path)
    rows = table(tmp_path / "experts.csv")
    assert {row["probe_subject"] for row in rows} == {r"a\x1b[2J", r"\tb\r\nc", r"d\u202e"}
    assert list(rows[0])[-1] == r"S\nN"


def test_names_stay_distinct_and_inert(result, tmp_path):
    assert list(dict.fromkeys(probe.subject for probe in result.probes)) == NAMES
    result.scores.save(tmp_path / "scores")
    subjects = {row["probe_subject"] for row in table(tmp_path / "scores/experts.csv")}
    assert subjects == {*NAMES, "'=SUM(A1)"} - {"=SUM(A1)"}
    assert [file.name for file in tmp_path.iterdir()] == ["scores"]
    assert not any(file.stat().st_mode & 0o077 for file in tmp_path.rglob("*"))


def test_scores_replace_only_an_earlier_export(face3dx, result, folder, tmp_path):
    (tmp_path / "fused.txt").write_text("mine")
    with pytest.raises(fx.InputError, match="other files"):
        result.scores.save(tmp_path)
    result.scores.save(tmp_path / "scores")
    (tmp_path / "scores/notes.txt").write_text("mine")
    for person in ("person00", "person01"):
        shutil.copytree(folder / person, tmp_path / "two" / person)
    run = face3dx("evaluate", "two", "--protocol=all-vs-all", "--scores=scores", "--json=-")
    experts = {f"expert-{name}" for name in json.loads(run.stdout)["experts"]}
    assert {f.stem for f in (tmp_path / "scores").glob("*.txt")} == experts | {"fused", "notes"}
    rows = table(tmp_path / "scores/fused.csv")
    assert len({(row["probe"], row["gallery"]) for row in rows}) == len(rows) == 6 * 5


def test_a_face_as_a_mesh(face, tmp_path):
    fx.save_face(face, tmp_path / "face.ply")
    mesh = trimesh.load_mesh(tmp_path / "face.ply", process=False)
    assert_array_equal(mesh.vertices, face.points)
    assert_allclose(mesh.visual.vertex_colors[:, :3], face.colors, atol=0.5)
    assert_array_equal(mesh.metadata["_ply_raw"]["vertex"]["data"]["seen"], face.seen)
    assert (mesh.face_normals[:, 2] > 0).mean() > 0.99


def test_a_face_never_replaces_a_scan(face3dx, folder, tmp_path):
    shutil.copy(folder / "person00/0.ply", tmp_path)
    assert face3dx("inspect", "0.ply", "--ply", "face.ply").returncode == 0
    face = fx.register(fx.read_scan(tmp_path / "face.ply"))
    for name in ("0.ply", "face.ply"):
        with pytest.raises(fx.InputError, match="kept"):
            fx.save_face(face, tmp_path / name)
