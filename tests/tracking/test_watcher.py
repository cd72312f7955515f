import gc
import weakref
from itertools import count, groupby

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

import face3dx as fx
from face3dx.demo import Head, room
from face3dx.matching import Candidate

DOOR = (0, 0, 650)


def changes(values):
    return [value for value, _ in groupby(values)]


def bare(scan):
    return fx.Scan(scan.points / 1000, scan.colors)


def test_a_member_gets_one_track_a_hint_and_then_one_decision(gallery, walk):
    watcher = gallery.watch()
    tracks = [track for frame in walk for track in watcher.update(frame)]
    assert [track.id for track in tracks] == [1] * len(walk)
    assert changes((t.hint, t.subject) for t in tracks) == [("come closer", None), (None, "ada")]
    assert len({id(track.result) for track in tracks if track.result}) == 1
    away = [track.position[2] for track in tracks]
    np.testing.assert_allclose(away, np.linspace(1400, 600, len(walk)), atol=12)
    assert next(track for track in tracks if track.subject).position[2] > 800


@pytest.mark.parametrize(
    ("kept", "period", "given"),
    [(slice(0, 30, 5), 0.5, None), (slice(9, 22), None, bare), (slice(9, 22), -1, None)],
    ids=["a slow caller", "bare points in metres", "time that runs backwards"],
)
def test_the_same_with(gallery, walk, kept, period, given):
    watcher, frames = gallery.watch(), map(given or (lambda frame: frame), walk[kept])
    seen = [watcher.update(frame, period and n * period) for n, frame in enumerate(frames)]
    assert changes((track.id, track.subject) for (track,) in seen) == [(1, None), (1, "ada")]


def test_a_stranger_is_turned_away_once_and_then_not_searched_for(gallery, cast):
    looks, frames = [], [room([Head(cast["stranger"], DOOR)], number) for number in range(3)]
    watcher = fx.Watcher(lambda face: looks.append(face) or gallery.identify(face))
    tracks = [watcher.update(frames[n % 3], n / 10)[0] for n in range(60)]
    assert changes((t.id, t.hint, t.subject) for t in tracks) == [
        (1, "hold still", None),
        (1, None, None),
    ]
    assert tracks[-1].result.decision == "no match" and len(looks) == 4


def test_hints(gallery, cast):
    turned = room([Head(cast["stranger"], DOOR, (50, 0, 0))])
    assert gallery.watch().update(turned)[0].hint == "face the camera"
    frame = room([Head(cast["stranger"], DOOR)])
    depth = frame.depth.copy()
    depth[160:200, 150:250] = 600  # a card before the mouth
    covered, watcher = fx.Scan.from_depth(depth, frame.intrinsics), gallery.watch()
    assert {watcher.update(covered, n / 10)[0].hint for n in range(33)} == {"uncover your face"}
    hints = [watcher.update(frame, n / 30)[0].hint for n in range(99, 115)]
    assert hints[-1] == "hold still"  # long before the next look was due


@pytest.mark.parametrize("color", [True, False])
@pytest.mark.parametrize("empty_frames", [0, 3])
def test_a_name_does_not_pass_to_whoever_steps_into_the_place(gallery, cast, color, empty_frames):
    watcher, seen, numbers = gallery.watch(), [], count()
    for name in ("ada", "stranger", "bob"):
        heads = [[Head(cast[name], (0, 0, 850))]] * 3 + [[]] * empty_frames
        for frame in (room(some, next(numbers)) for some in heads):
            scan = frame if color else fx.Scan.from_depth(frame.depth, frame.intrinsics)
            seen += [(name, t.id, t.subject) for t in watcher.update(scan, frame.time)]
    assert changes(seen) == [("ada", 1, "ada"), ("stranger", 2, None), ("bob", 3, "bob")]


@pytest.mark.parametrize(("front", "back"), [("stranger", "ada"), ("bob", "ada")])
def test_two_who_cross_keep_their_tracks_and_their_names(gallery, cast, front, back):
    watcher, seen = gallery.watch(), {front: set(), back: set()}
    for number, side in enumerate(np.linspace(-230, 230, 22)):
        heads = [Head(cast[front], (side, 0, 700)), Head(cast[back], (-side, 0, 930))]
        for track in (tracks := watcher.update(room(heads, number))):
            seen[front if track.position[2] < 815 else back].add((track.id, track.subject))
    assert seen == {front: {(1, None if front == "stranger" else front)}, back: {(2, back)}}
    assert len(tracks) == 2


def test_to_leave_and_come_back_gives_no_fresh_chance(cast):
    def identify(face):
        decision = fx.Decision.MATCH if score >= 2 else fx.Decision.NO_MATCH
        return fx.matching.Result(
            decision, "ada", score, 2, 0.01, 0, "", [Candidate("ada", score, 1)]
        )

    watcher, empty = fx.Watcher(identify), room()
    visitor, other = (room([Head(cast[name], DOOR)]) for name in ("stranger", "bob"))
    score = 1.0
    for visit in range(4):
        assert watcher.update(visitor, 10 * visit)[0].id == visit + 1
        assert watcher.update(empty, 10 * visit + 5) == []
    score = 2.7  # which is enough at a first look
    assert watcher.update(other, 40)[0].result
    watcher.update(empty, 45)
    assert watcher.update(visitor, 50)[0].result is None


def test_frames_and_tracks_are_let_go(gallery, cast):
    watcher, frames = gallery.watch(), []
    for number in range(6):
        frames.append(weakref.ref(frame := room([Head(cast["ada"], DOOR)], number)))
        watcher.update(frame)
    del frame
    gc.collect()
    assert sum(frame() is not None for frame in frames) == 1
    assert watcher.update(room(), 100) == [] and not watcher.ids and frames[-1]() is None


def test_nothing_to_see_or_nobody_enrolled(tmp_path, walk):
    watcher = fx.Gallery(tmp_path / "none.db").watch()
    blind = fx.Scan.from_depth(np.zeros((48, 64), np.uint16), (60, 60, 32, 24))
    assert watcher.update(blind) == watcher.update(fx.Scan(np.empty((0, 3)))) == []
    tracks = [watcher.update(walk[-1], time)[0] for time in range(5)]
    assert tracks[-1].result.reason == "Nobody is enrolled."
    assert watcher.update(blind) == watcher.update(fx.Scan(np.empty((0, 3)))) == []
    with pytest.raises(fx.InputError, match="seconds"):
        watcher.update(walk[0], float("nan"))


def test_one_track_holds_from_ear_to_ear_of_a_real_head(shared, tmp_path):
    frames = list(fx.read_frames(shared / "data/sweep"))
    gallery = fx.Gallery(tmp_path / "one.db")
    gallery.enroll("mannequin", frames[55])
    watcher = gallery.watch()
    seen = [watcher.update(frame, n / 30) for n, frame in enumerate(frames)]
    assert changes((t.id, t.subject) for (t,) in seen) == [(1, None), (1, "mannequin")]


def test_a_removed_member_has_no_name_after_a_pause(gallery, walk, tmp_path):
    gallery.backup(tmp_path / "copy.db")
    watcher = (copy := fx.Gallery(tmp_path / "copy.db")).watch()
    assert [watcher.update(frame) for frame in walk[-4:]][-1][0].subject == "ada"
    copy.remove("ada")
    assert [(t.id, t.subject) for t in watcher.update(walk[-1], time=3600)] == [(2, None)]


def test_noise_does_not_break_the_track_of_a_member_who_stands_far_away(gallery, cast):
    def stereo(number, away):
        frame = room([Head(cast["ada"], (0, 0, away))], number)
        error = gaussian_filter(np.random.default_rng(number).normal(size=frame.depth.shape), 0.7)
        depth = frame.depth + 2 * error / error.std() * (frame.depth / 1000) ** 2
        return fx.Scan.from_depth(depth, frame.intrinsics, frame.image, time=number / 10)

    watcher, places = gallery.watch(), [*range(650, 1200, 50), *14 * [1200]]
    tracks = [watcher.update(stereo(*frame))[0] for frame in enumerate(places)]
    assert {(track.id, track.subject) for track in tracks} == {(1, "ada")}


def test_a_look_alike_inherits_no_name_that_the_gallery_would_not_give_him(
    gallery, cast, monkeypatch
):
    monkeypatch.setattr("face3dx.tracking.identity.likeness", lambda *_: np.array([6.0]))
    for who, subject in ("ada", "ada"), ("stranger", None):
        watcher = gallery.watch()
        assert watcher.update(room([Head(cast["ada"], DOOR)]), 0)[0].subject == "ada"
        (track,) = watcher.update(room([Head(cast[who], DOOR)], 1), 1)
        assert (track.id == 1, track.subject) == (who == "ada", subject)


def test_looks_that_each_just_match_end_undecided(cast):
    barely = fx.matching.Result(
        fx.Decision.MATCH, "ada", 2, 2, 0.01, 0, "", [Candidate("ada", 2, 1)]
    )
    watcher, frame = fx.Watcher(lambda _: barely), room([Head(cast["ada"], DOOR)])
    (track,) = [watcher.update(frame, n / 5) for n in range(20)][-1]
    assert (track.result.decision, track.subject) == ("undecided", None)


def test_seconds_are_seconds_at_any_frame_rate(gallery, cast):
    watcher, frame, empty = gallery.watch(), room([Head(cast["ada"], DOOR)]), room()
    frames = [frame, *90 * [empty], *5 * [frame]]  # hidden for a second and a half
    assert [watcher.update(f, n / 60) for n, f in enumerate(frames)][-1][0].id == 1


def test_a_wrong_depth_scale_is_told_once(gallery, caplog):
    watcher, frame = gallery.watch(), room()
    for time in range(3):
        watcher.update(fx.Scan.from_depth(frame.depth, frame.intrinsics, None, 0.001, time=time))
    assert len(caplog.messages) == 1 and "depth scale of 0.001" in caplog.messages[0]
