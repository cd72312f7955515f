import json
import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
import trimesh
from PIL import Image

import face3dx as fx


def test_help_loads_no_heavy_library():
    code = "import sys, face3dx.cli; print({'numpy', 'rich', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]) == b"set()\n"


def test_demo(face3dx, tmp_path):
    run = face3dx("demo", "--out", "people", "--json", "demo.json", "--report", "demo.html")
    assert run.returncode == 0 and "synthetic" in run.stdout and "face3dx evaluate" in run.stdout
    assert "Matching" in run.stderr and "Matching" not in run.stdout
    assert json.loads((tmp_path / "demo.json").read_text())["rank1"] >= 0.9
    assert "people are synthetic" in (tmp_path / "demo.html").read_text(encoding="utf-8")
    assert "match: person04" in run.stdout
    assert face3dx("demo", "--out", "people").returncode == 2


def test_a_bad_probe_gets_one_line_and_counts_as_wrong(face3dx, folder, tmp_path):
    shutil.copytree(folder, tmp_path / "people")
    (tmp_path / "people/person00/2.ply").write_text("ply\n")
    run = face3dx("evaluate", "people", "--shape-only", "--report", "a.html", "--json", "-")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "face3dx evaluate people --shape-only" in page and "<td>person00/2.ply</td>" in page
    result = json.loads(run.stdout)
    assert run.returncode == 0 and run.stderr.count("2.ply") == 1
    assert result["rank1"] == pytest.approx(11 / 12)
    assert not any(name.startswith("TEX") for name in result["experts"])
    good, bad = result["probes"][:2]
    assert (good["path"], good["predicted"], good["error"]) == (
        "person00/1_depth.png",
        "person00",
        None,
    )
    assert bad["predicted"] is None and "2.ply" in bad["error"]


def test_train_then_evaluate_equals_evaluate_with_training(face3dx, folder, others):
    assert face3dx("train", others, "lab.f3m").returncode == 0
    saved = face3dx("evaluate", folder, "--model", "lab.f3m")
    assert "Fused" in saved.stdout and "WARNING" not in saved.stdout
    assert saved.stdout == face3dx("evaluate", folder, "--train", others).stdout
    assert "also in the training set" in face3dx("evaluate", others, "--model", "lab.f3m").stdout


def test_names_stay_text(face3dx, folder, tmp_path):
    name = "[bold]:smile:\x1b[2J"
    (tmp_path / "list.csv").write_text(
        f"path,subject,role\n{folder}/person00/0.ply,ada,gallery\n{folder}/person00/2.ply,ada,probe\n"
        f"{name}.ply,{name},probe\n"
    )
    (tmp_path / f"{name}.ply").touch()
    run = face3dx("evaluate", "list.csv")
    for stream in (run.stdout, run.stderr):
        assert r"[bold]:smile:\x1b[2J" in stream and "\x1b" not in stream


def test_faces_need_a_report(face3dx):
    run = face3dx("evaluate", "absent.csv", "--faces")
    assert run.returncode == 2 and "--report FILE.html" in run.stderr


def test_version(face3dx):
    assert face3dx("--version").stdout == f"face3dx {fx.__version__}\n"


def test_compare_draws_both_faces(face3dx, folder, tmp_path):
    files = folder / "person01/1_depth.png", folder / "person02/1_depth.png"
    assert face3dx("compare", *files, "--picture", "both.png").returncode == 1
    thirds = np.array_split(np.asarray(Image.open(tmp_path / "both.png"))[60:, :, 0], 3, axis=1)
    assert all(np.mean(third < 250) > 0.2 for third in thirds)


def test_deciding_imports_no_slow_library(folder, tmp_path):
    code = f"""
import sys, face3dx as fx
assert fx.compare(*[r"{folder / "person01/1_depth.png"}"] * 2)
print(*sys.modules)"""
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "sklearn", "matplotlib"} & {*loaded}


def test_inspect(face3dx, folder, tmp_path):
    run = face3dx("inspect", folder / "person01/1_depth.png", "--json", "-")
    assert len(json.loads(run.stdout)["landmarks"]) == 7
    assert np.asarray(Image.open(tmp_path / "1_depth.inspect.png")).std() > 20

    trimesh.creation.icosphere(3, 90).export(tmp_path / "ball.stl")
    run = face3dx("inspect", "ball.stl", "--out", "1_depth.inspect.png")
    assert run.returncode == 2 and "ball.stl: no face" in run.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ("evaluate", ".", "--json", "ada/intrinsics.json"),
        ("train", ".", "ada/0.ply"),
        ("inspect", "ada/0.ply", "--out", "ada/1_color.png"),
        ("evaluate", "absent.csv"),
        ("evaluate", "absent.csv", "--report", "ada/0.ply"),
        ("study", "absent.csv", "--paper", "2008", "--json", "a.html", "--report", "a.html"),
    ],
)
def test_bad_input_is_one_line_and_nothing_is_lost(face3dx, folder, tmp_path, arguments):
    shutil.copytree(folder / "person00", tmp_path / "ada")
    run = face3dx(*arguments)
    assert run.returncode == 2 and run.stdout == ""
    assert run.stderr.count("\n") == 1 and run.stderr.startswith(f"error: {arguments[-1]}: ")
    for file in (folder / "person00").iterdir():
        assert (tmp_path / "ada" / file.name).read_bytes() == file.read_bytes()


@pytest.mark.parametrize(
    ("stop", "words"),
    [
        (signal.SIGINT, ("train", "{}", "lab.f3m")),
        (signal.SIGINT, ("enroll", "g.db", "{}")),
        (signal.SIGTERM, ("enroll", "g.db", "{}")),
    ],
)
def test_a_stopped_command_leaves_no_half_written_file(stop, words, folder, tmp_path):
    command = subprocess.Popen(
        [sys.executable, "-m", "face3dx", *(word.format(folder) for word in words)],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        env=os.environ | {"FORCE_COLOR": "1", "TERM": "xterm"},  # progress, as in a terminal
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    command.stderr.read(1)
    command.send_signal(stop)
    assert b"Traceback" not in command.communicate()[1] and command.returncode == 128 + stop
    assert {path.name for path in tmp_path.iterdir()} <= {"g.db"}
    assert len(fx.Gallery(tmp_path / "g.db").scans()) < 18
