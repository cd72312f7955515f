from dataclasses import replace

import numpy as np
import pytest
import trimesh
from face3dx.representations.measured import measured_surface
from scipy.spatial.transform import Rotation

import face3dx as fx
from face3dx.arrays import unit_vectors
from face3dx.demo import Person, photograph
from face3dx.experts import Realignment
from face3dx.geometry import apply_pose
from face3dx.registration.grid import triangles_of


def misfit(probe, enrolled):
    expert = Realignment()
    probe, enrolled = (expert.prepare(expert.describe(face)) for face in (probe, enrolled))
    return expert.compare(probe, [enrolled])[0]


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
        np.median(truth.query(p)[0]) for p in (face.surface, measured_surface(face)[:, :3])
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
