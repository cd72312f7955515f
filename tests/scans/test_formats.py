"""One face in every format, and each format's own traps."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import face3dx as fx
import writers
from face3dx.demo import Person, photograph
from face3dx.representations import normals
from face3dx.scans.formats import obj, ply, stl
from writers import WRITERS, Sheet, hill, write

TO_CAMERA = (1, -1, -1)


def in_sheets_frame(points, name):
    return points * TO_CAMERA if "depth" in name else points


def assert_same_surface(scan, sheet, name):
    points = in_sheets_frame(scan.points, name)
    distances, nearest = KDTree(points).query(sheet.points[np.unique(sheet.quads)])
    assert distances.max() < 0.002 and KDTree(sheet.points).query(points)[0].max() < 1.5
    if name.endswith("stl"):
        assert scan.colors is None
    else:
        assert_array_equal(scan.colors[nearest], sheet.colors[np.unique(sheet.quads)])


@pytest.mark.parametrize("name", WRITERS)
def test_points_and_colours_come_back(tmp_path, name):
    path = write(hill(70, 90), tmp_path, name)
    assert_same_surface(fx.read_scan(path, unit="mm"), hill(70, 90), name)
    assert fx.read_scan(path, color=False, unit="mm").colors is None


@pytest.mark.parametrize("name", [n for n in WRITERS if n[-3:] in ("ply", "obj", "stl")])
def test_dense_meshes_give_the_same(tmp_path, monkeypatch, name):
    for module in (obj, ply, stl):
        monkeypatch.setattr(module, "DENSE", 100)
    monkeypatch.setattr(obj, "PIECE", 5000)
    assert_same_surface(
        fx.read_scan(write(hill(70, 90), tmp_path, name), unit="mm"), hill(70, 90), name
    )


@pytest.fixture(scope="module")
def sheet():
    shot = photograph(Person(2), seed=5, turn=(10, -5, 3), spacing=2)
    return Sheet(np.rint(4 * shot.depth) / 4, shot.color, shot.intrinsics.fx)


@pytest.fixture(scope="module")
def references(sheet):
    """With colour, which helps to place landmarks, and without."""
    return [fx.register(fx.Scan(sheet.points, colors)) for colors in (sheet.colors, None)]


@pytest.fixture(scope="module")
def recognizer(people):
    gallery = people.with_role("gallery")
    preset = fx.Preset("normals", [fx.Expert("SN", normals, None, "sum_l2")])
    return fx.Recognizer(preset).fit(gallery.scans, gallery.subjects)


@pytest.mark.parametrize("name", WRITERS)
def test_one_face_has_the_same_landmarks_and_identity(
    tmp_path, sheet, references, recognizer, name
):
    scan = fx.read_scan(write(sheet, tmp_path, name))
    reference = references[scan.colors is None]
    found = np.array(list(fx.register(scan).landmarks.values()))
    gaps = np.linalg.norm(in_sheets_frame(found, name) - list(reference.landmarks.values()), axis=1)
    assert gaps.max() < 1.5
    assert recognizer.predict([scan]) == ["person02"]


@pytest.mark.parametrize("name", ["scan.xyz", "triangles.ply"])
def test_the_unit_needs_no_flag_and_a_flag_overrides(tmp_path, sheet, recognizer, name):
    paths = []
    for scale in (1, 0.1, 0.001):
        scaled = replace(sheet)
        scaled.quads, scaled.points = sheet.quads, sheet.points * scale
        paths.append(write(scaled, tmp_path / str(scale), name))
    scores = recognizer.decision_function(paths)
    assert_allclose(scores, scores[[0, 0, 0]], atol=0.03 * np.ptp(scores))
    fx.register(fx.read_scan(paths[2], unit="m"))
    with pytest.raises(fx.NoFaceError, match="in cm"):
        fx.register(fx.read_scan(paths[2], unit="cm"))


def test_arrays_in_memory(sheet):
    cloud = np.where(sheet.seen[..., None], sheet.grid, np.nan)
    masked = np.ma.masked_array(sheet.grid + 1e3 * np.isnan(cloud), np.isnan(cloud))
    for points in (cloud, sheet.grid, masked):
        for colors in (sheet.image, sheet.image.reshape(-1, 3) / 255):
            scan = fx.Scan(points, colors)
            assert_array_equal(np.c_[scan.points, scan.colors], np.c_[sheet.points, sheet.colors])


def test_frames_straight_from_a_camera(sheet):
    class RealSenseIntrinsics:
        fx = fy = sheet.focal
        ppx, ppy, width, height = sheet.width / 2, sheet.height / 2, sheet.width, sheet.height

    counts = (4 * sheet.depth).astype(np.uint16)
    metres = np.where(sheet.seen, sheet.depth / 1000, np.nan).astype(np.float32)
    for depth, scale in ((counts, 0.25), (counts[..., None], 0.25), (metres, None)):
        scan = fx.Scan.from_depth(depth, RealSenseIntrinsics(), depth_scale=scale)
        assert_allclose(scan.points * TO_CAMERA, sheet.points, atol=1e-3)
    for scale in (0.00025, 0.025, 4000):
        with pytest.raises(fx.InputError, match="impossible size"):
            fx.Scan.from_depth(counts, RealSenseIntrinsics(), depth_scale=scale)
    with pytest.raises(fx.NoFaceError):
        fx.register(fx.Scan.from_depth(0 * counts, RealSenseIntrinsics()))


TEXT = [n for n in WRITERS if "text." in n or n[-3:] in "obj off xyz txt csv pts abs wrl"]


@pytest.mark.parametrize("name", TEXT)
def test_text_however_it_was_saved(tmp_path, name):
    path = write(hill(6, 7), tmp_path, name)
    clean, text = fx.read_scan(path), path.read_text()
    for saved in (
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        text.replace("\n", "\r").encode(),
        text.encode("utf-16"),
        text.replace("\n", "  \n").encode() + b"\n\n",
        text.rstrip().encode(),
    ):
        path.write_bytes(saved)
        scan = fx.read_scan(path)
        assert_array_equal(scan.points, clean.points)
        assert_array_equal(scan.colors, clean.colors)


@pytest.mark.parametrize(
    "name", ["textured.ply", "textured.obj", "scan.wrl", "04203d436.abs", "bs000_N_N_0.bnt"]
)
def test_an_implied_image_may_be_absent_or_named_but_not_damaged(tmp_path, name):
    path = write(hill(20, 30), tmp_path / "scan", name)
    (image,) = [file for file in path.parent.iterdir() if file.suffix in (".png", ".bmp", ".ppm")]
    colors, moved = fx.read_scan(path).colors, image.rename(tmp_path / image.name)
    assert fx.read_scan(path).colors is None
    assert_array_equal(fx.read_scan(path, color=moved).colors, colors)
    image.write_text("damaged")
    with pytest.raises(fx.InputError, match=f"{image.name}: not an image"):
        fx.read_scan(path)
    assert fx.read_scan(path, color=False).colors is None


@pytest.mark.parametrize("name", ["textured.ply", "textured.obj", "scan.wrl"])
@pytest.mark.parametrize("way", ["../", "link", "absolute", "file://", "http://localhost:0/"])
def test_no_texture_comes_from_outside_the_folder(tmp_path, monkeypatch, name, way):
    monkeypatch.setattr("socket.socket", lambda *_: pytest.fail("a socket was opened"))
    path = write(hill(20, 30), tmp_path / "scan", name)
    (image,) = [file for file in path.parent.iterdir() if file.suffix in (".png", ".bmp")]
    outside = image.rename(tmp_path / image.name)
    if way == "link":
        image.symlink_to(outside)
    prefix = {"link": "", "absolute": f"{tmp_path}/", "file://": f"file://{tmp_path}/"}.get(
        way, way
    )
    for file in [path, *path.parent.glob("*.mtl")]:
        reference = image.name.encode()
        file.write_bytes(file.read_bytes().replace(reference, prefix.encode() + reference))
    assert fx.read_scan(path).colors is None


def read(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    return fx.read_scan(tmp_path / name, unit="mm")


def test_obj_with_indents_comments_and_relative_indices(tmp_path):
    part = "o part\n  v\t{0} 0 1 # first\n\tv {0} 1 1\nv {0} 1 2\nf -3 -2 \\\n -1\n"
    scan = read(tmp_path, "a.obj", part.format(1) + part.format(2))
    assert {*map(tuple, scan.points)} == {
        (x, *yz) for x in (1, 2) for yz in ((0, 1), (1, 1), (1, 2))
    }


def test_obj_keeps_vertex_colours_under_a_material_without_a_texture(tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl grey\nKd 0.5 0.5 0.5\n")
    vertices = "v 1 0 0 1 0 0\nv 0 1 0 0 1 0\nv 0 0 1 0 0 1\nvt 0 0\n"
    scan = read(tmp_path, "a.obj", f"mtllib a.mtl\n{vertices}usemtl grey\nf 1/1 2/1 3/1\n")
    assert_array_equal(scan.colors, 255 * scan.points)


def test_a_ply_with_several_textures_is_shape_only_and_says_so(tmp_path, caplog):
    path = write(hill(4, 5), tmp_path, "textured.ply")
    path.write_bytes(
        path.read_bytes().replace(b"element", b"comment TextureFile b.png\nelement", 1)
    )
    assert fx.read_scan(path).colors is None and "2 textures" in caplog.text


def test_vrml_transforms_and_reuse(tmp_path):
    shape = "Shape { geometry PointSet { coord Coordinate { point [1 2 3] } } }"
    scan = read(
        tmp_path,
        "a.wrl",
        f"""#VRML V2.0 utf8
        PROTO Unused [ field SFFloat size 1 ] {{ {shape} }}
        Switch {{ choice DEF Dot {shape} }}
        Shape {{ appearance Appearance {{ texture PixelTexture {{ image 1 1 3 0xFF00AA }} }} }}
        Inline {{ url "other.wrl" }}
        Transform {{ children [ USE Dot ] center 1 0 -1 rotation 1 2 2 0.7 translation 5, 6, 7
            scale 1 2 3 scaleOrientation 0 1 0 0.4 }}
        ROUTE A.b TO C.d""",
    )
    turn = Rotation.from_rotvec(np.array([1, 2, 2]) / 3 * 0.7)
    axes = Rotation.from_rotvec([0, 0.4, 0])
    scaled = axes.apply(axes.inv().apply([0, 2, 4]) * (1, 2, 3))
    assert_allclose(scan.points, [turn.apply(scaled) + np.add((1, 0, -1), (5, 6, 7))])


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("", [[255, 0, 0], [0, 255, 0], [0, 0, 255]]),
        ("colorIndex [2 2 0]", [[0, 0, 255], [0, 0, 255], [255, 0, 0]]),
        ("colorPerVertex FALSE colorIndex 1", [[0, 255, 0]] * 3),
    ],
)
def test_vrml_colours(tmp_path, fields, expected):
    text = f"""#VRML V2.0 utf8
        Shape {{ geometry IndexedFaceSet {{ coord Coordinate {{ point [1 0 0, 0 1 0, 0 0 1] }}
        color Color {{ color [1 0 0, 0 1 0, 0 0 1] }} coordIndex [0 1 2] {fields} }} }}"""
    assert_array_equal(read(tmp_path, "a.wrl", text).colors, expected)


POINTS = [[1.5, -2, 30], [4, 5.25, 6], [7, 8, 9], [3, 1, 4]]
ROWS = "1.5,-2,30\n4,5.25,6\n7,8,9\n3,1,4\n"
NUMBERED = "".join(f"{i},{row}\n" for i, row in enumerate(ROWS.split()))
TABLES = {
    "plain": ROWS,
    "typed": ROWS.replace(",", ", "),
    "aligned": ROWS.replace(",", "\t\t"),
    "quoted": '"' + ROWS.replace(",", '","').replace("\n", '"\n"')[:-1],
    "title, units and blank rows": "Scan 1, of 2024,,\n\nX (mm),Y (mm),Z (mm)\n" + ROWS + ",,\n",
    "decimal commas and spaces": ROWS.replace(",", " ").replace(".", ","),
    "decimal commas in quotes": 'x,y,z\n"1,5",-2,30\n4,"5,25",6\n7,8,9\n3,1,4\n',
    "minus sign": ROWS.replace("-", "−"),
    "CloudCompare": "//X,Y,Z\n4\n" + ROWS,
    "two blocks": "2\n1.5 -2 30\n4 5.25 6\n2\n7 8 9\n3 1 4\n",
    "joined": "x,y,z\n1.5,-2,30\n4,5.25,6\nx,y,z\n# more\n7,8,9\n3,1,4\nEnd",
    "row numbers": NUMBERED,
    "pandas, with a hole": ",x,y,z\n" + NUMBERED + "4,,,\n",
    "background first": "x,y,z\n" + ",,\n" * 99 + ROWS,
    "pandas, background first": ",x,y,z\n" + "0,,,\n" * 99 + NUMBERED,
    "a spreadsheet's errors": "x,y,z\n#N/A,1,2\n1,#DIV/0!,2\n" + ROWS,
    "R": '"x","y","z"\n' + NUMBERED,
    "a column of text": "id,x,y,z\n"
    + NUMBERED.replace("\n", "\np").rstrip("p").replace("0", "p", 1),
    "from column B": "".join(f",{row}\n" for row in ROWS.split()),
}


@pytest.mark.parametrize("text", TABLES.values(), ids=TABLES)
def test_a_point_table_however_it_was_laid_out(tmp_path, text):
    scan = read(tmp_path, "a.csv", text)
    assert scan.points.tolist() == POINTS and scan.colors is None


@pytest.mark.parametrize(
    "text",
    [
        "12.5\t-3.25\t-1 502.75\n1 000\t2\t999\n",
        "12,5;-3,25;-1\u202f502,75\n1\xa0000;2;999\n",
        'x,y,z\n12.5,-3.25,"-1 502.75"\n1 000,2,999\n',
        "12.5\t-3.25\t-1502.75 200 150 120\n1000\t2\t999 200 150 120\n",
    ],
)
def test_thousands_parted_by_a_space(tmp_path, text):
    assert read(tmp_path, "a.txt", text).points.tolist() == [
        [12.5, -3.25, -1502.75],
        [1000, 2, 999],
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2 3\n4 5 6\n\n7 8O 9\n", "line 4: '8O'"),
        ("1 2 3\n# note\n4 5\n7 8 9\n", "line 3 has 2 numbers"),
        ("1 2O 3\n4 5 6\n7 8 9\n", "line 1: '2O'"),
        ("x,y,z\n1,2,3\n4,5", "line 3"),
        ("id,x,y,z\na,1,two,3\nb,4,5,6\n", "line 2: 'two'"),
        ("x,y,z\n", "no points"),
        ("9\n1 2 3\n", "1 of the 9"),
        ("1,234;2.5;3\n", "ambiguous"),
        ("x,y,z\n1,5,2,5,3,5\n", "decimal commas"),
        ("Dear colleague,\nthe scans follow.\n", "not a table of points"),
    ],
)
def test_a_bad_point_table_names_the_cause(tmp_path, text, cause):
    with pytest.raises(fx.InputError, match=rf"a\.txt: .*{cause}"):
        read(tmp_path, "a.txt", text)


@pytest.mark.parametrize("layout", ["n", "i", "cn", "nc", "ca", "ic", "ci", "icn"])
def test_colours_are_told_from_normals_and_intensity(tmp_path, sheet, layout):
    count, rng = len(sheet.points), np.random.default_rng(0)
    columns = {
        "c": sheet.colors,
        "n": Rotation.random(count, rng=rng).apply([0, 0, 1]),
        "i": rng.integers(0, 256, count),
        "a": np.full(count, 255),
    }
    np.save(tmp_path / "a.npy", np.column_stack([sheet.points, *map(columns.get, layout)]))
    assert_array_equal(
        fx.read_scan(tmp_path / "a.npy").colors, sheet.colors if "c" in layout else None
    )


def test_arrays_by_columns_and_by_names(tmp_path, sheet):
    for array in (sheet.points.T, np.rec.fromarrays(sheet.points.T[::-1], names="Z,Y,X")):
        (tmp_path / "a.npy").write_bytes(writers.npy(array))
        assert_array_equal(fx.read_scan(tmp_path / "a.npy").points, sheet.points)
