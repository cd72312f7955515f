import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import face3dx as fx
from face3dx.evaluation.folds import Folds, stream
from face3dx.evaluation.protocols import splits_of
from face3dx.experts import IcpBaseline
from face3dx.features import LDA
from face3dx.matching import Templates
from face3dx.representations import normals, point_cloud

SMALL = fx.Preset(
    "small", [fx.Expert("SN", normals, None, "sum_l2"), fx.Expert("LDA", point_cloud, LDA(4))]
)


def manifest(tmp_path, people, roles):
    rows = [
        f"{file.path},{subject},{role},{number % 2}"
        for number, (file, subject, role) in enumerate(
            zip(people.scans.files, people.subjects, roles, strict=True)
        )
    ]
    (tmp_path / "list.csv").write_text("\n".join(["path,subject,role,Odd", *rows]))
    return tmp_path / "list.csv"


@pytest.mark.parametrize("preset", [SMALL, replace(SMALL.with_experts(IcpBaseline()), shortlist=2)])
def test_folds_give_what_a_recognizer_gives_even_from_disk(people, preset, monkeypatch):
    split = splits_of("E2", people)[1]
    expected = stream(split, people, preset, None, -1)
    monkeypatch.setattr("face3dx.spool.MOST_IN_MEMORY", 1)
    templates = Templates.of(people.scans.files, preset, expected.model.average, -1)
    trial = Folds(templates, people.subjects, fx.Model(preset, templates.average), -1).run(split)
    assert_allclose(trial.matches.fused, expected.matches.fused, atol=1e-3)


def test_figures_follow_from_the_scores(people, tmp_path):
    # Two probes change places, so that they are missed; the last person is a stranger.
    subjects = people.subjects.copy()
    subjects[[1, 4]] = subjects[[4, 1]]
    roles = ["gallery", "probe", "probe"] * 5 + ["probe"] * 3
    result = fx.evaluate(manifest(tmp_path, replace(people, subjects=subjects), roles), SMALL)
    assert result.rank1 == result.cmc[0] == 0.8 and result.cmc[-1] == 1 and len(result.probes) == 13
    assert result.rank1_interval[0] < 0.8 < result.rank1_interval[1]
    assert (result.verification.genuine, result.verification.impostor) == (10, 13 * 5 - 10)
    assert (result.open_set.genuine, result.open_set.impostor) == (10, 13)
    assert [(g.probes, g.rank1.value) for g in result.conditions["odd"].values()] == [(5, 0.8)] * 2
    assert "person05" in result.warnings[0]
    json.dumps(result.as_dict(), allow_nan=False)


def test_failed_scans_are_misses_and_false_rejections(folder, tmp_path):
    shutil.copytree(folder, tmp_path / "people")
    for name in ("person00/0.ply", "person01/2.ply"):
        (tmp_path / "people" / name).write_text(name)
    result = fx.evaluate(tmp_path / "people", SMALL)
    assert result.rank1 == result.cmc[-1] == 0.75 and result.subjects == 5
    assert result.verification.genuine == 12 and min(result.verification.false_reject) == 0.25
    assert any("person00/0.ply" in note for note in result.notes)


def test_a_copy_of_a_gallery_scan_is_reported(folder, tmp_path):
    shutil.copytree(folder, tmp_path / "people")
    shutil.copy(folder / "person01/0.ply", tmp_path / "people/person01/9.ply")
    assert "person01/9.ply" in fx.evaluate(tmp_path / "people", SMALL).warnings[0]


def test_folds_have_a_mean_and_a_deviation(people):
    result = fx.evaluate(people, SMALL, protocol="E2")
    assert len(result.folds) == 3 and result.rank1 == np.mean(list(result.folds.values())) == 1
    assert result.rank1_deviation == 0 and any("share one average" in note for note in result.notes)


def test_a_summary_shows_no_decisions_where_nobody_could_be_named(people):
    result = fx.evaluate(people[:9], SMALL)
    assert not result.decisions.decided
    assert "Members named" not in str(result) and "would name nobody" in str(result)


def test_all_against_all_learns_nothing_from_its_probes(people, others):
    alone = fx.evaluate(people, SMALL, protocol="all-vs-all")
    assert list(alone.experts) == ["SN"] and alone.rank1 == 1 and not alone.warnings
    assert alone.verification.equal_error_rate.high > 0.1  # six people prove little
    assert (alone.verification.genuine, alone.verification.impostor) == (18 * 2, 18 * 15)
    assert list(fx.evaluate(people, SMALL, train=others, protocol="all-vs-all").experts) == [
        "SN",
        "LDA",
    ]


def test_only_the_pairs_of_a_mask_are_scored(people):
    mask = np.zeros((18, 18), bool)
    mask[[1, 1, 4, 5], [0, 3, 3, 0]] = True
    result = fx.evaluate(people, SMALL, pairs=mask)
    assert (result.verification.genuine, result.verification.impostor) == (2, 2)


def test_error_rates_need_every_pair_in_full(people):
    preset = replace(SMALL.with_experts(IcpBaseline()), shortlist=2)
    assert fx.evaluate(people, preset).verification is None
    assert fx.evaluate(people, preset, all_pairs=True).verification.impostor == 12 * 5


def test_embeddings_join_the_fusion_and_the_tests(face3dx, folder, people, others, tmp_path):
    truth = np.eye(6)[np.unique(people.subjects, return_inverse=True)[1]]
    np.savez(tmp_path / "right.npz", **dict(zip(people.paths, truth, strict=True)))
    np.savez(tmp_path / "other.npz", **{"elsewhere.ply": truth[0]})
    run = face3dx(
        "evaluate", folder, "--train", others, "--embeddings", "net=right.npz", "--json", "-"
    )
    result = json.loads(run.stdout)
    assert result["experts"]["net"] == 1 and "net" in result["fused_against"]
    run = face3dx("evaluate", folder, "--embeddings", "net=other.npz")
    assert run.returncode == 2 and "other.npz: no key" in run.stderr
