"""Time reading, watching and fusing a recording in each container, by the API and as commands.

usage: python bench/recordings.py FOLDER GALLERY

FOLDER holds depth and colour frames of one person. The long recording plays them forwards and
backwards, ten times in all.
"""

import json
import sys
import tempfile
from collections import deque
from functools import partial
from pathlib import Path

import lzfse
import numpy as np
import pyrealsense2
from PIL import Image

import face3dx as fx
from face3dx.tracking.events import events
from gallery_scale import answered
from pipeline import children_time, processor_time
from ratios import use_one_core

sys.path.append(str(Path(__file__).parents[1] / "tests/scans"))
from recorders import record_r3d, record_realsense


def as_images(frames, folder, suffix):
    folder.mkdir()
    camera = {name: getattr(frames[0].intrinsics, name) for name in ("fx", "fy", "cx", "cy")}
    (folder / "intrinsics.json").write_text(json.dumps(camera))
    for number, frame in enumerate(frames):
        depth = np.uint16(frame.depth.round())
        Image.fromarray(depth).save(folder / f"{number}_depth.png", compress_level=1)
        Image.fromarray(frame.image).save(folder / f"{number}_color{suffix}", compress_level=1)
    return folder


def containers(frames, folder):
    camera, images = frames[0].intrinsics, [frame.image for frame in frames]
    yield "PNG and JPEG", as_images(frames, folder / "jpeg", ".jpg"), {}
    yield "PNG and PNG", as_images(frames, folder / "png", ".png"), {}
    height, width = frames[0].depth.shape
    matrix, metres = [camera.fx, camera.fy, camera.cx, camera.cy], [f.depth / 1000 for f in frames]
    yield (
        ".r3d",
        record_r3d(lzfse, folder / "a.r3d", metres, images, w=width, h=height, K=matrix),
        {},
    )
    counts = [np.uint16(2 * frame.depth) for frame in frames]
    streams = [[(33 * n, a) for n, a in enumerate(arrays, 1)] for arrays in (counts, images)]
    path = record_realsense(pyrealsense2, folder / "a.db3", *streams)
    yield ".db3", path, {"intrinsics": folder / "png/intrinsics.json"}


def costs(path, options, gallery):
    """In seconds."""
    frames = partial(fx.read_frames, path, **options)
    yield processor_time(lambda: deque(frames(), 0))
    yield processor_time(lambda: deque(events(gallery.watch(), frames()), 0))
    flags = [f"--{name}={value}" for name, value in options.items()]
    yield command("watch", gallery.path, path, *flags)
    yield processor_time(lambda: fx.fuse(frames()))
    yield command("enroll", f"{path}.db", path, "--subject=one", *flags)


def command(*words):
    start = children_time()
    answered([sys.executable, "-m", "face3dx", *words])
    return children_time() - start


if __name__ == "__main__":
    use_one_core()
    short, people = list(fx.read_frames(sys.argv[1])), fx.Gallery(sys.argv[2], n_jobs=1)
    print("| ms a frame | Frames | `read_frames` | `Watcher` | `watch` | `fuse` | `enroll` |")
    print("|---|" + "--:|" * 6)
    for recorded in (short, 5 * (short + short[::-1])):
        with tempfile.TemporaryDirectory() as scratch:
            for name, path, options in containers(recorded, Path(scratch)):
                cells = (f"{1e3 * t / len(recorded):.1f}" for t in costs(path, options, people))
                print(f"| {name} | {len(recorded)} | {' | '.join(cells)} |", flush=True)
