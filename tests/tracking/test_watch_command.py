import json

import numpy as np
import pytest
from PIL import Image

import face3dx as fx
from face3dx.cli.watching import watch

NAME = "[bold]Ada\N{LATIN SMALL LETTER E WITH ACUTE}"


def test_a_recording_is_enrolled_and_watched(face3dx, walk, tmp_path):
    for folder, frames in {"near": walk[-4:], "walk": walk[8:24]}.items():
        (tmp_path / folder).mkdir()
        camera = {name: getattr(walk[0].intrinsics, name) for name in ("fx", "fy", "cx", "cy")}
        (tmp_path / folder / "intrinsics.json").write_text(json.dumps(camera))
        for number, frame in enumerate(frames):
            depth = np.rint(frame.depth).astype(np.uint16)
            Image.fromarray(depth).save(tmp_path / folder / f"{number}_depth.png")
    run = face3dx("enroll", "door.db", "--subject", NAME, "near")
    assert run.returncode == 0 and "side of the face is missing" in run.stderr

    run = face3dx("watch", "door.db", "walk", "--json", "-", "--fps", 20)
    events = list(map(json.loads, run.stdout.splitlines()))
    assert [(e["event"], e["track"], e["subject"]) for e in events] == [
        ("found", 1, None),
        ("decided", 1, NAME),
        ("lost", 1, NAME),
    ]
    assert events[0]["hint"] == "come closer" and events[1]["result"]["decision"] == "match"
    assert (events[2]["frame"], events[2]["time"]) == (15, 0.75)
    assert events[2]["source"].endswith("15_depth.png")

    run = face3dx("watch", "door.db", "walk", "--json", "events.json", "--fps", 20)
    assert f"match: {NAME}" in run.stdout
    assert list(map(json.loads, (tmp_path / "events.json").read_text().splitlines())) == events
    run = face3dx("watch", "door.db", "absent.bag")
    assert run.returncode == 2 and "absent.bag" in run.stderr


def test_the_events_before_a_recording_breaks_off_are_kept(gallery, walk, tmp_path, monkeypatch):
    def cut_short(*_, **__):
        yield from walk[-3:]
        raise fx.InputError("is cut short")

    monkeypatch.setattr(fx, "read_frames", cut_short)
    with pytest.raises(fx.InputError, match="cut short"):
        watch([str(gallery.path), "walk.bag", "--json", str(tmp_path / "events.json")])
    events = map(json.loads, (tmp_path / "events.json").read_text().splitlines())
    assert [event["subject"] for event in events if event["event"] == "decided"] == ["ada"]
