"""Manifests, folders and databases."""

import numpy as np
import pytest
from PIL import Image

import face3dx as fx
from face3dx.scans.contents import why_no_scan
from writers import WRITERS, hill, write

CLEAN = "path,subject,pose\na/1.ply,José,up\na/2.ply,José,down\nb/1.ply,007,up\nc/1.ply,7,up\n"
SAVED = {
    "clean": CLEAN.encode(),
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": CLEAN.replace("\n", "\r").encode(),
    "semicolons in Windows-1252": CLEAN.replace(",", ";").encode("cp1252"),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "title and blank rows": ("Our scans,,\n\n" + CLEAN.replace("down\n", "down\n,,\n")).encode(),
    "typed": CLEAN.replace("path,subject", "Path , SUBJECT").replace(",", ", ").encode(),
    "a line for Excel": ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
    "backslashes": CLEAN.replace("/", "\\").encode(),
    "decomposed accent": CLEAN.replace("é", "e\u0301", 1).encode(),
}


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_manifest_however_it_was_saved(tmp_path, content):
    touch(tmp_path, "a/1.ply", "a/2.ply", "b/1.ply", "c/1.ply")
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
        ('path,subject,note\na.ply,a,"5 ft\nb.ply,b,\n', "line 2 opens a quote"),
        ("path,subject,Subject\na.ply,a,b\n", "more than one column"),
    ],
)
def test_a_bad_manifest_names_the_cause(tmp_path, text, cause):
    (tmp_path / "list.csv").write_text(text)
    with pytest.raises(fx.InputError, match=rf"list\.csv: .*{cause}"):
        fx.load_dataset(tmp_path / "list.csv")


def test_a_folder_per_subject_skips_what_is_no_scan(tmp_path):
    touch(tmp_path, "ada/10.ply", "ada/2.obj", "ada/2.mtl", "ada/._2.obj", "bo/day/1.stl", "x.ply")
    (tmp_path / "bo/loop").symlink_to(tmp_path)
    data = fx.load_dataset(tmp_path)
    assert list(data.paths) == ["ada/2.obj", "ada/10.ply", "bo/day/1.stl"]
    assert list(data.with_role("gallery").subjects) == ["ada", "bo"]


def test_a_flat_folder_points_to_cluster(tmp_path):
    touch(tmp_path, "1.ply", "2.ply")
    with pytest.raises(fx.InputError, match=r"has no subjects.*face3dx cluster"):
        fx.load_dataset(tmp_path)


def test_colour_images_are_not_scans_and_scans_are_lazy(people):
    assert list(people.paths[:3]) == [
        f"person00/{name}" for name in ("0.ply", "1_depth.png", "2.ply")
    ]
    assert [scan.colors is not None for scan in people.scans[:2]] == [True, True]


def test_all_missing_files_are_reported_at_once(tmp_path):
    touch(tmp_path, "a.ply", "b.png")
    rows = "a.ply,ada,,a.csv\nb.png,bo,b.jpg,\n" + "".join(f"{i}.ply,cy,,\n" for i in range(40))
    (tmp_path / "list.csv").write_text("path,subject,Colour,landmarks\n" + rows)
    with pytest.raises(fx.InputError, match=r"42 files .* a\.csv, b\.jpg, 0\.ply, .*, 39\.ply$"):
        fx.load_dataset(tmp_path / "list.csv")
    with pytest.raises(fx.InputError, match="40 files"):
        fx.load_dataset(tmp_path / "list.csv", color=False, landmarks=False)


def test_paths_are_found_as_on_windows_and_macos(tmp_path):
    touch(tmp_path, "Jose\u0301/Scan.PLY")
    (tmp_path / "list.csv").write_text("path,subject\n.\\josé\\scan.ply,a\n", encoding="utf-8")
    assert fx.load_dataset(tmp_path / "list.csv").scans.files[0].path.is_file()


def test_what_belongs_to_a_scan_is_no_scan(tmp_path, caplog):
    sheet, home = hill(20, 30), tmp_path / "ada"
    names = ["scan.csv", "scan.txt", "rows.npy", "scan_depth.png", "textured.obj", "text.pcd"]
    for name in names:
        write(sheet, home, name)
    for name in ("scan_depth.inspect.png", "depth_colormap.png"):
        sheet.save_image(home / name)
    (home / "scan.landmarks.csv").write_text("x,y,z\n" + "1,2,3\n" * 600)
    (home / "everyone.csv").write_text("who,name,x,y,z\n" + "ada,Nose tip,1,2,3\n" * 600)
    np.savetxt(home / "mediapipe.txt", np.ones((478, 3)))
    touch(tmp_path, "x.ply")
    (home / "Thumbs.db").write_text("pictures")
    (home / "notes.txt").write_text("Taken on 2024 05 06\n")
    (home / "clicked.csv").write_text("name,x,y,z\n" + "a,1,2,3\n" * 68)
    (home / "scores.csv").write_text("probe,a,b,c\n" + "1.ply,1,2,3\n" * 200)
    np.save(home / "embedding.npy", np.ones((1, 512)))
    np.save(home / "photo.npy", sheet.image)
    assert set(fx.load_dataset(tmp_path).paths) == {f"ada/{name}" for name in names}
    assert caplog.messages == [
        f"{tmp_path}: passed over 10 of 21 files, such as x.ply (a scan of no subject),"
        " ada/depth_colormap.png (an 8-bit or colour picture),"
        " ada/embedding.npy (no array of points or depth),"
        " ada/clicked.csv (no table of a scan's points)"
    ]


@pytest.mark.parametrize("suffix", [".png", ".tiff", ".npy"])
def test_depth_is_told_by_its_pixels_and_not_its_name(tmp_path, shot, caplog, suffix):
    rng, seen = np.random.default_rng(0), shot.depth > 0
    scans = ["in_colour", "landmarks", "no_ir", "with_mask"]
    frames = dict.fromkeys(scans, shot.depth) | {
        "depth1": rng.poisson(8.0 * shot.color[..., 0]),  # infrared
        "depth2": 257.0 * shot.color[..., 0],
        "depth3": seen * rng.integers(1, 16, seen.shape),  # confidence
        "depth4": seen * 65535,  # masks
        "depth5": seen + 1,
    }
    (tmp_path / "ada").mkdir()
    for name, frame in frames.items():
        path, counts = tmp_path / f"ada/{name}{suffix}", np.rint(frame).astype(np.uint16)
        np.save(path, counts) if suffix == ".npy" else Image.fromarray(counts).save(path)
    assert list(fx.load_dataset(tmp_path).paths) == [f"ada/{name}{suffix}" for name in scans]
    assert caplog.messages == [
        f"{tmp_path}: passed over 5 of 9 files, such as ada/depth1{suffix}"
        " (a picture of something other than depth)"
    ]


@pytest.mark.parametrize("name", WRITERS)
def test_a_scan_with_its_companions_gives_no_message(tmp_path, monkeypatch, caplog, name):
    write(hill(20, 30), tmp_path / "ada", name)
    touch(tmp_path, "ada/.DS_Store", f"ada/{name.split('.')[0]}_landmarks.csv")
    monkeypatch.chdir(tmp_path)
    assert list(fx.load_dataset(".").paths) == [f"ada/{name}"] and not caplog.messages


def test_open3ds_folders_of_depth_and_colour(tmp_path):
    path, sheet = write(hill(20, 30), tmp_path, "scan_depth.png"), hill(20, 30)
    touch(tmp_path, "ada/depth/07.png", "ada/color/07.png")
    path.replace(tmp_path / "ada/depth/07.png")
    (tmp_path / "scan_color.png").replace(tmp_path / "ada/color/07.png")
    (scan,) = fx.load_dataset(tmp_path).scans
    assert scan.colors.tolist() == sheet.colors.tolist()


def described(data):
    columns = [data.subjects, data.roles, *data.conditions.values()]
    return [
        " ".join([path.split("/")[-1], *rest])
        for path, *rest in zip(data.paths, *columns, strict=True)
    ]


def test_frgc_by_its_names(tmp_path):
    touch(tmp_path, "Fall2003range/04203d1002.abs.gz", "Fall2003range/04203d1003.ppm")
    touch(
        tmp_path,
        *(
            f"Spring2003range/{name}"
            for name in ("04203d436.abs", "04203d436.abs.gz", "02463d546.abs")
        ),
    )
    assert described(fx.load_dataset(tmp_path)) == [
        "02463d546.abs 02463 gallery Spring2003",
        "04203d436.abs 04203 gallery Spring2003",
        "04203d1002.abs.gz 04203 probe Fall2003",
    ]


def test_bosphorus_by_its_names(tmp_path):
    names = ["E_HAPPY_0", "IGN_INV_0", "LFAU_9_0", "N_N_0", "N_N_1", "O_EYE_0", "YR_R10_0"]
    touch(
        tmp_path, *(f"part1/bs000/bs000_{n}.{end}" for n in names for end in ("bnt", "lm3", "lm2"))
    )
    assert described(fx.load_dataset(tmp_path)) == [
        "bs000_N_N_0.bnt bs000 gallery neutral frontal none",
        "bs000_N_N_1.bnt bs000 probe neutral frontal none",
        "bs000_E_HAPPY_0.bnt bs000 probe happy frontal none",
        "bs000_LFAU_9_0.bnt bs000 probe LFAU_9 frontal none",
        "bs000_O_EYE_0.bnt bs000 probe neutral frontal eye",
        "bs000_YR_R10_0.bnt bs000 probe neutral YR_R10 none",
    ]


def test_bu_3dfe_by_its_names_takes_each_capture_once(tmp_path):
    ends = ("F3D.wrl", "RAW.wrl", "F3D.bmp", "F3D.bnd")
    touch(tmp_path, *(f"F0001_{code}WH_{end}" for code in ("AN03", "NE00") for end in ends))
    assert described(fx.load_dataset(tmp_path)) == [
        "F0001_NE00WH_F3D.wrl F0001 gallery neutral 0",
        "F0001_AN03WH_F3D.wrl F0001 probe anger 3",
    ]


@pytest.mark.parametrize("above", ["", "Depth export\n\n", "camera,front\nunit,mm\n"])
def test_a_table_of_depth_is_a_scan_whatever_stands_above_it(above, tmp_path):
    depth = 600 + np.indices((60, 80)).sum(axis=0)
    (path := tmp_path / "a.csv").write_text(above + "\n".join(",".join(map(str, r)) for r in depth))
    assert why_no_scan(path) == ""
