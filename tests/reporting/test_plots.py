from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from sklearn.metrics import det_curve

import face3dx as fx
from face3dx import reporting
from face3dx.display import plain
from face3dx.evaluation import ensembles
from face3dx.evaluation.misses import worst_misses
from face3dx.evaluation.verification import fused_distances
from face3dx.reporting.portraits import gaps_between
from face3dx.representations import normals


@pytest.fixture
def ax():
    return Figure().subplots()


def test_cmc_counts_the_ranks_of_the_probes(troubled, ax):
    assert reporting.plot_cmc(troubled, ax, label="ours") is ax
    ranks = np.array([probe.rank or np.inf for probe in troubled.probes])
    assert_allclose(ax.lines[0].get_xydata(), [(k, 100 * np.mean(ranks <= k)) for k in range(1, 6)])


def test_det_corners_lie_on_the_curve_of_scikit_learn(troubled, ax):
    genuine, impostor = fused_distances(troubled.scores.trials)
    labels = np.r_[np.ones(len(genuine)), np.zeros(len(impostor))]
    expected = 100 * np.c_[det_curve(labels, -np.r_[genuine, impostor].clip(max=1e9))[:2]]
    drawn = reporting.plot_det(troubled, ax).lines[0].get_xydata()
    inner = drawn[(drawn.min(axis=1) > 1) & (drawn.max(axis=1) < 99)]
    assert len(inner) > 2
    assert all(np.isclose(expected, corner).all(axis=1).any() for corner in inner)


def test_each_distribution_sums_to_all_and_genuine_scores_are_higher(troubled, ax):
    impostor, genuine = (p.get_data() for p in reporting.plot_distributions(troubled, ax).patches)
    assert impostor.values.sum() == pytest.approx(100) == genuine.values.sum()
    assert genuine.values @ genuine.edges[1:] > impostor.values @ impostor.edges[1:]


def test_bars_are_as_long_as_their_rates(troubled, ax):
    # Person by person: one probe mislabelled, twice; one broken; two right, twice; none enrolled.
    bars = reporting.plot_condition(troubled, "<i>", ax).patches
    assert sorted(bar.get_width() for bar in bars) == [0, 50, 50, 50, 100, 100]


def test_fusing_all_the_experts_again_gives_the_result_in_any_chunks(troubled, monkeypatch):
    best_n = troubled.selection["best_n"]
    assert best_n[0] == pytest.approx(max(troubled.experts.values()))
    assert best_n[-1] == pytest.approx(troubled.rank1)
    whole = troubled.rules
    monkeypatch.setattr(ensembles, "MOST_FUSED", 40)
    assert ensembles.by_rule(troubled.scores.trials) == pytest.approx(whole)


def test_the_misses_are_the_mislabelled_probes(troubled):
    misses = worst_misses(troubled.scores, 5)
    assert {(m.probe, m.true_match, m.wrong_match) for m in misses} == {(1, 3, 0), (4, 0, 3)}
    assert misses[0].rank >= misses[1].rank > 1 and misses[1].margin > 0


def test_a_miss_shows_the_nearest_of_a_persons_gallery_scans(people):
    # The probe is scan 4 again, under the name of the first person.
    data = replace(
        people[[0, 1, 3, 4, 5, 4]],
        subjects=np.array(list("aabbba"), object),
        roles=np.array(["gallery"] * 5 + ["probe"], object),
    )
    preset = fx.Preset("one", [fx.Expert("SN", normals, None, "sum_l2")])
    (miss,) = worst_misses(fx.evaluate(data, preset).scores, 5)
    assert miss.wrong_match == 3 and miss.true_match in (0, 1)


def test_the_map_shows_a_bump_and_not_the_pose(face, reshaped, ax):
    bump = np.linalg.norm(face.points[:, :2] - (30, 45), axis=1) < 8
    points = face.points + 4 * bump[:, None] * face.average.normals
    moved = Rotation.from_euler("y", 5, degrees=True).apply(points) + 3
    other = reshaped(points=moved, seen=face.seen & (face.points[:, 1] > -50))
    gaps = gaps_between(other, face)
    assert_allclose(gaps[other.seen], 4 * bump[other.seen], atol=0.4)
    assert np.isnan(gaps[~other.seen]).all()

    image = reporting.plot_difference(other, face, ax).images[0].get_array()
    row, column = np.unravel_index(np.argmax(image[..., 0] - image[..., 2]), image.shape[:2])
    assert row < image.shape[0] / 3 and column > 0.6 * image.shape[1]  # red, at the upper right


def test_a_result_reads_well_at_the_prompt_and_in_a_notebook(troubled, names):
    text, page = repr(troubled), troubled._repr_html_()
    assert text.startswith("12 probes, 5 people") and plain(names[4]) in text
    assert ["Fused", "58.3%"] in [line.split() for line in text.splitlines()]
    assert "<td>58.3%</td>" in page and "&lt;script&gt;" in page
    assert "<script" not in page and "<img" not in page and "\x1b" not in text + page


def test_one_person_gives_no_narrow_interval(troubled):
    rates = [group.rank1 for group in troubled.conditions["<i>"].values()]
    assert {(rate.low, rate.high) for rate in rates} == {(0, 1)}
