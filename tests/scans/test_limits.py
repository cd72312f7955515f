"""Files that are cut short, of another type or past a limit."""

import gzip
import json
import os
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest

import face3dx as fx
from writers import PLY_POINT, WRITERS, glb_of, hill, npy, write

# These state no count, so that only a cut inside a row shows.
UNCOUNTED = ("obj", "xyz", "txt", "csv")


def refusal(path):
    with pytest.raises(fx.InputError) as caught:
        fx.read_scan(path)
    assert str(caught.value).startswith(f"{path}: ") and "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("name", WRITERS)
def test_cut_short_empty_or_of_another_type(tmp_path, name):
    path = write(hill(30, 40), tmp_path, name)
    whole = path.read_bytes()
    for share in () if name.endswith(UNCOUNTED) else (0.1, 0.5, 0.9):
        path.write_bytes(whole[: int(share * len(whole))])
        assert any(
            cause in refusal(path).lower()
            for cause in ("cut short", "truncated", "not large enough", "numbers instead")
        )
    for other in (b"", b"<html>Not found</html>", b"%PDF-1.4\n" + bytes(range(256)) * 9):
        path.write_bytes(other)
        assert "not a readable" not in refusal(path)  # a cause of ours, and not a parser's


def png(width, height):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 16, 0, 0, 0, 0))
    return (
        b"\x89PNG\r\n\x1a\n"
        + header
        + chunk(b"IDAT", zlib.compress(bytes(99)))
        + chunk(b"IEND", b"")
    )


def pcd(points, count=1, data="binary"):
    return (
        f"FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 {count}\nWIDTH {points}\n"
        f"POINTS {points}\nDATA {data}\n"
    ).encode()


def doubling(times):
    groups = (f"DEF N{i + 1} Group {{ children [USE N{i} USE N{i}] }}\n" for i in range(times))
    return ("#VRML V2.0 utf8\nDEF N0 Group {}\n" + "".join(groups)).encode()


PLY = "ply\nformat {} 1.0\nelement vertex {}\n" + PLY_POINT + "end_header\n1 2 3\n"
ZEROS = gzip.compress(b"0 " * 2**22, 1)
TOO_LARGE = {
    "many.ply": (PLY.format("binary_little_endian", 10**9).encode(), "limit"),
    "many_in_text.ply": (PLY.format("ascii", 19_000_000).encode(), "cut short"),
    "long.ply": (PLY.format("binary_little_endian", 1).encode() * 2, "longer"),
    "many.off": (b"OFF\n1000000000 1 0\n1 2 3\n", "limit"),
    "many.stl": (bytes(80) + struct.pack("<I", 10**9) + bytes(50), "cut short"),
    "many.pcd": (pcd(10**9), "limit"),
    "wide.pcd": (pcd(1, 10**9), "limit"),
    "packed.pcd": (pcd(1, 1, "binary_compressed") + struct.pack("<II", 1, 2**32 - 1), "size"),
    "many.pts": (b"1000000000\n1 2 3\n", "cut short"),
    "many.npy": (
        npy(np.ones((1, 3))).replace(b"(1, 3), }         ", b"(1000000000, 3), }"),
        "cut short",
    ),
    "pickle.npy": (npy(np.array([{}])), "no array of numbers"),
    "many.abs": (b"100000 rows\n100000 columns\npixels (flag X Y Z):\n1 2 3", "limit"),
    "bomb.abs.gz": (gzip.compress(b"2 rows\n2 columns\npixels:\n") + ZEROS * 500, "limit"),
    "many.bnt": (struct.pack("<HHdHI", 20000, 20000, 0, 0, 2 * 10**9), "limit"),
    "many.png": (png(10000, 10000), "limit"),
    "more.png": (png(60000, 60000), "limit"),
    "deep.wrl": (b"#VRML V2.0 utf8\n" + b"Group { children [" * 10**5, "limit"),
    "doubling.wrl": (doubling(50), "limit"),
    "many.glb": (
        glb_of({"accessors": [{"count": 10**9, "componentType": 5126, "type": "VEC3"}]}),
        "limit",
    ),
    "loop.glb": (glb_of({"scenes": [{"nodes": [0]}], "nodes": [{"children": [0]}]}), "limit"),
    "draco.glb": (glb_of({"extensionsRequired": ["KHR_draco_mesh_compression"]}), "Draco"),
    "outside.gltf": (json.dumps({"buffers": [{"uri": "../a.bin"}]}).encode(), "not in its folder"),
    "deep.gltf": (b'{"a":' * 10**5, "nested"),
    "huge.ply": (b"ply\n", "limit"),
}
UNDER_A_CAP = """
import resource, sys, time
resource.setrlimit(resource.RLIMIT_AS, (3 * 10**9,) * 2)
from face3dx.cli import main
for name in sys.argv[1:]:
    start, sys.argv = time.process_time(), ["face3dx", "inspect", name]
    try:
        main()
    except SystemExit as stop:
        print(stop.code, time.process_time() - start)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_past_a_limit_is_exit_2_and_one_line_within_seconds_under_3_gb(tmp_path):
    for name, (content, _) in TOO_LARGE.items():
        (tmp_path / name).write_bytes(content)
    os.truncate(tmp_path / "huge.ply", 2**31)
    run = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP, *TOO_LARGE],
        capture_output=True,
        text=True,
        cwd=tmp_path,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # each thread reserves address space
    )
    outcomes = zip(TOO_LARGE.items(), run.stdout.splitlines(), run.stderr.splitlines(), strict=True)
    for (name, (_, cause)), outcome, line in outcomes:
        assert line.startswith(f"error: {name}: ") and cause in line
        assert outcome.startswith("2 ") and float(outcome[2:]) < 15
