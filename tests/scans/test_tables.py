"""Manifests, folders and landmark files."""

import pytest

import face3dx as fx
from face3dx.scans import read_landmarks

CLEAN = "path,subject,pose\na/1.ply,José,up\na/2.ply,José,down\nb/1.ply,007,up\nc/1.ply,7,up\n"
SAVED = {
    "clean": CLEAN.encode(),
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": CLEAN.replace("\n", "\r").encode(),
    "semicolons in Windows-1252": CLEAN.replace(",", ";").encode("cp1252"),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "title and blank rows": ("Our scans,,\n\n" + CLEAN.replace("down\n", "down\n,,\n")).encode(),
    "typed": CLEAN.replace("path,subject", "Path , SUBJECT").replace(",", ", ").encode(),
    "backslashes": CLEAN.replace("/", "\\").encode(),
    "decomposed accent": CLEAN.replace("é", "e\u0301", 1).encode(),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_manifest_however_it_was_saved(tmp_path, content):
    (tmp_path / "list.csv").write_bytes(content)
    data = fx.load_dataset(tmp_path / "list.csv")
    assert list(data.subjects) == ["José", "José", "007", "7"]
    assert list(data.roles) == ["gallery", "probe", "gallery", "gallery"]
    assert list(data.conditions["pose"]) == ["up", "down", "up", "up"]
    assert data.scans.files[1].path == tmp_path / "a" / "2.ply"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,person\na.ply,ada\n", "path, subject"),
        ("path,subject\n", "no scans"),
        ("path,subject\na.ply,ada\nb.ply,\n", "line 3 has no subject"),
        ("path,subject,role\na.ply,ada,query\n", "line 2.*query"),
        ("path,subject\na.ply,Lovelace, Ada\n", "line 2 has more cells"),
        ("path,subject,Subject\na.ply,a,b\n", "more than one column"),
    ],
)
def test_a_bad_manifest_names_the_cause(tmp_path, text, cause):
    (tmp_path / "list.csv").write_text(text)
    with pytest.raises(fx.InputError, match=rf"list\.csv: .*{cause}"):
        fx.load_dataset(tmp_path / "list.csv")


def test_a_folder_per_subject_skips_what_is_no_scan(tmp_path):
    for name in ("ada/10.ply", "ada/2.obj", "ada/2.mtl", "ada/._2.obj", "bo/day/1.stl", "x.ply"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "bo/loop").symlink_to(tmp_path)
    data = fx.load_dataset(tmp_path)
    assert list(data.paths) == ["ada/2.obj", "ada/10.ply", "bo/day/1.stl"]
    assert list(data.with_role("gallery").subjects) == ["ada", "bo"]


def test_colour_images_are_not_scans_and_scans_are_lazy(people):
    assert list(people.paths[:3]) == [
        f"person00/{name}" for name in ("0.ply", "1_depth.png", "2.ply")
    ]
    assert [scan.colors is not None for scan in people.scans[:2]] == [True, True]


@pytest.mark.parametrize(
    "text",
    [
        "name,x,y,z\nnose_tip,1.5,-2,30\n",
        "Name;X;Y;Z\nNose Tip;1,5;−2;3E+01\nchin;0;0;0\nmouth_left;;;\n",
        "z\ty\tx\tname\n30\t-2\t1.5\tnose-tip\n",
    ],
)
def test_landmarks_however_they_were_saved(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    places = read_landmarks(tmp_path / "a.csv")
    assert {name: list(place) for name, place in places.items()} == {"nose_tip": [1.5, -2, 30]}


@pytest.mark.parametrize(
    "rows", ["nose_tip,1,two,3", "nose_tip,1,2", "nose_tip,1,2,3\nnose_tip,4,5,6"]
)
def test_bad_landmarks_name_the_line(tmp_path, rows):
    (tmp_path / "a.csv").write_text(f"name,x,y,z\n{rows}\n")
    with pytest.raises(fx.InputError, match=r"a\.csv: line \d"):
        read_landmarks(tmp_path / "a.csv")
