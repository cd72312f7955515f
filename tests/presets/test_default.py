from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

import face3dx as fx
from face3dx.arrays import unit_vectors
from face3dx.demo import Person, photograph
from face3dx.geometry import apply_pose, triangles_of
from face3dx.presets.default import EdgeCorrelation, ProjectiveIcp
from face3dx.presets.default.chart import POINT, WEIGHT, surfels


def misfit(probe, enrolled):
    expert = ProjectiveIcp()
    probe, enrolled = (expert.prepare(expert.describe(face)) for face in (probe, enrolled))
    return expert.compare(probe, [enrolled], {})[0, :2]


@pytest.mark.parametrize("turn", [(0, 0, 0), (40, 0, 0), (-20, 25, 0)])
def test_bare_points_tell_where_the_camera_was(turn):
    face = fx.register(fx.Scan(photograph(Person(2), turn=turn, spacing=2.5).scan().points))
    assert face.line_of_sight @ unit_vectors(face.face_from_scan[:3, 3]) > np.cos(np.radians(8))


def test_an_evenly_sampled_mesh_has_no_camera(tmp_path):
    sheet = Person(2).head()[0][::3, ::3]
    numbers = np.arange(sheet[..., 0].size).reshape(sheet.shape[:2])
    trimesh.Trimesh(sheet.reshape(-1, 3), triangles_of(numbers)).export(tmp_path / "head.stl")
    assert not fx.register(tmp_path / "head.stl").line_of_sight.any()


def test_depth_steps_are_smoothed_away():
    shot = photograph(Person(2), noise=0.5, spacing=3)
    face = fx.register(replace(shot, depth=8 * np.rint(shot.depth / 8)).scan())
    dense = photograph(Person(2), noise=0, spacing=0.6).scan().points
    truth = fx.KDTree(apply_pose(face.face_from_scan, dense))
    before, after = (
        np.median(truth.query(p)[0])
        for p in (face.surface, surfels(face)[surfels(face)[..., WEIGHT] > 0, POINT])
    )
    assert after < 0.5 * before


def test_a_wrong_pose_and_a_missing_half_cost_little_but_another_person_much(face):
    again = fx.register(photograph(Person(7), seed=1).scan())
    stranger = fx.register(photograph(Person(8), seed=1).scan())
    askew = replace(
        again, surface=Rotation.from_euler("y", 2, degrees=True).apply(again.surface) + 1
    )
    half = replace(again, surface=again.surface[again.surface[:, 0] > -10])
    for same in (again, askew, half):
        assert (misfit(same, face) < 0.4 * misfit(stranger, face)).all()


def test_a_fine_gallery_recognises_coarse_noisy_probes_without_colour():
    gallery = [photograph(Person(i), noise=0.2, spacing=1).scan() for i in range(6)]
    shots = (photograph(Person(i), 1, "smile", (35, 10, 0), noise=1.5, spacing=3) for i in range(6))
    probes = [fx.Scan(shot.scan().points) for shot in shots]
    assert fx.Recognizer().fit(gallery, range(6)).score(probes, range(6)) == 1


def test_learned_variation_is_taken_off_the_gap():
    def described(person, expression, seed):
        return expert.describe(fx.register(photograph(Person(person), seed, expression).scan()))

    expert = ProjectiveIcp()
    training = [described(i // 2, ("neutral", "smile")[i % 2], i) for i in range(8)]
    alone, paired = (expert.fit(training.__getitem__, np.arange(8) // k) for k in (1, 2))
    probe, own, other = (
        expert.prepare(described(*who))
        for who in ((9, "smile", 1), (9, "neutral", 2), (10, "neutral", 3))
    )
    (before, _), (after, stranger) = (
        expert.compare(probe, [own, other], modes)[:, 3] for modes in (alone, paired)
    )
    assert after < before and after < 0.4 * stranger


def edge_distances(shot, others):
    expert = EdgeCorrelation()
    probe, *enrolled = (
        expert.prepare(expert.describe(fx.register(s.scan()))) for s in (shot, *others)
    )
    return expert.compare(probe, enrolled, {})


def test_edges_ignore_the_light_and_a_misplaced_colour_image():
    shot, other = (photograph(Person(i), noise=0.2) for i in (3, 4))
    light = np.linspace(0.5, 1, shot.color.shape[1])[:, None] * (1, 0.8, 0.6)
    changed = replace(shot, color=np.roll(shot.color * light, 3, axis=1).astype(np.uint8))
    own, stranger = edge_distances(changed, [shot, other])[:, 0]
    assert own < 0.4 * stranger


def test_a_grey_texture_has_edges_but_no_tint(shot):
    grey = replace(shot, color=shot.color[..., [1, 1, 1]])
    edges, tint = edge_distances(grey, [shot])[0, :2]
    assert edges < 0.15 and np.isnan(tint)
