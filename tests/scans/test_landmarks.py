import numpy as np
import pytest
from numpy.testing import assert_allclose

import face3dx as fx
from face3dx.scans import LANDMARKS, read_landmarks
from landmark_writers import LANDMARK_WRITERS, picked_points, slicer_table


def listed(places):
    return {name: list(place) for name, place in places.items()}


@pytest.mark.parametrize("name", LANDMARK_WRITERS)
@pytest.mark.parametrize("keep", [slice(None), slice(2, 6), slice(0, 2)])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_every_format_gives_the_same_places(tmp_path, shot, name, keep, encoding):
    places = listed(dict(list(shot.landmarks.items())[keep]))
    (tmp_path / name).write_text(LANDMARK_WRITERS[name](places), encoding, newline="\r\n")
    assert listed(read_landmarks(tmp_path / name)) == places


@pytest.mark.parametrize("name", [name for name in LANDMARK_WRITERS if name.startswith("a.")])
def test_they_are_found_beside_the_scan(tmp_path, shot, scan, name):
    np.save(tmp_path / "a.npy", scan.points)
    (tmp_path / name).write_text(LANDMARK_WRITERS[name](shot.landmarks))
    assert listed(fx.read_scan(tmp_path / "a.npy").landmarks) == listed(shot.landmarks)


def test_a_mesh_that_slicer_took_to_be_in_ras(tmp_path, shot, scan):
    np.save(tmp_path / "a.npy", scan.points)
    (tmp_path / "a.fcsv").write_text(slicer_table(shot.landmarks).replace("LPS", "RAS"))
    assert listed(fx.read_scan(tmp_path / "a.npy").landmarks) == listed(shot.landmarks)


def test_numbered_points_are_refused_if_named_and_passed_over_if_only_found(tmp_path, caplog):
    np.save(tmp_path / "a.npy", np.eye(3))
    text = picked_points({"0": (1, 2, 3)})
    (tmp_path / "a.pp").write_text(text)
    assert fx.read_scan(tmp_path / "a.npy").landmarks is None and "a.pp" in caplog.text
    with pytest.raises(fx.InputError, match=r"a\.pp: no landmark has one of the names"):
        fx.read_scan(tmp_path / "a.npy", landmarks=tmp_path / "a.pp")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "name,x,y,z\n"),
        ("a.csv", "name,x,y,z\nnose_tip,,,\n"),
        ("a.lm3", "0 landmarks:\n"),
        ("a.pp", picked_points({})),
        ("a.fcsv", slicer_table({})),
        ("a.mrk.json", '{"markups": []}'),
    ],
)
def test_a_file_with_no_landmarks_says_so(tmp_path, caplog, name, text):
    (tmp_path / name).write_text(text)
    assert read_landmarks(tmp_path / name) == {}
    assert caplog.messages == [f"{tmp_path / name}: holds no landmarks, so the file was not used"]


@pytest.mark.parametrize(
    "text",
    [
        "name,x,y,z\nnose_tip,1.5,-2,30\n",
        "Name;X;Y;Z\nNose Tip;1,5;−2;3E+01\nchin;0;0;0\nmouth_left;;;\n",
        "z\ty\tx\tname\n30\t-2\t1.5\tnose-tip\n",
        "Label,X (mm),Y (mm),Z (mm)\nPronasale,1.5,-2,30\nleft_eyebrow_outer,1,2,\n",
        "nose_tip,1.5,-2,30\nmouth_left,NaN,NaN,NaN\n",
        "NoseTip  1.5  -2  30\nmouth_left 0 0 0\nmouth_right 0 0 0",
    ],
)
def test_a_table_however_it_was_typed(tmp_path, text):
    (tmp_path / "a.csv").write_text(text, "utf-8")
    assert listed(read_landmarks(tmp_path / "a.csv")) == {"nose_tip": [1.5, -2, 30]}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("nose_tip,1,two,3", "line 2: 'two'"),
        ("nose_tip,1,2", "line 2: .*all of x, y and z"),
        ("nose_tip,1,NaN,3", "line 2: .*all of x, y and z"),
        (",1,2,3", "line 2 has no name"),
        ("nose_tip,1,2,3\nNose tip,4,5,6", "line 3 .*second place"),
        ("nose_tip,1,2,3\nmouth_rihgt,4,5,6", "mouth_rihgt.*mouth_right"),
        ("nose_tip,1,2,3\nOuter lft eye corner,4,5,6", "lft.*left_eye_outer"),
        ('nose_tip,"1,234",2.5,3', "ambiguous"),
    ],
)
def test_a_slip_is_no_silent_misread(tmp_path, rows, cause):
    (tmp_path / "a.csv").write_text(f"name,x,y,z\n{rows}\n")
    with pytest.raises(fx.InputError, match=rf"a\.csv: .*{cause}"):
        read_landmarks(tmp_path / "a.csv")


@pytest.mark.parametrize(
    "header",
    [
        "1 landmarks:",
        "2008 Bosphorus\n\n1",
        "Landmarks\n5 points were clicked\n\n\n1 points:",
        "# 3D\n*\n24 landmarks: at most\nNose tip\n\n1 landmarks:",
    ],
)
def test_any_header_that_the_reader_of_bosphorus_accepts(tmp_path, header):
    (tmp_path / "a.lm3").write_text(f"{header}\nNose tip\n1 2 3\n")
    assert listed(read_landmarks(tmp_path / "a.lm3")) == {"nose_tip": [1, 2, 3]}


def test_names_and_slips_in_memory():
    terms = [
        "ex_r",
        "Endocanthion (R)",
        "en L",
        "exocanthion left",
        "prn",
        "ch_R",
        "leftMouthCorner",
    ]
    places = fx.Scan(np.eye(3), landmarks={n: [i, 1, 1] for i, n in enumerate(terms)}).landmarks
    assert_allclose([places[name][0] for name in LANDMARKS], range(7))
    for slip in ({"nose_tip": [1, np.nan, 3]}, {"nose_tip": [1, 2, 3], "mouth_lft": [1, 2, 3]}):
        with pytest.raises(fx.InputError, match=list(slip)[-1]):
            fx.Scan(np.eye(3), landmarks=slip)
