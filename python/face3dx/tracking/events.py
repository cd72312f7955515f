"""A recording's tracks as a list of what changed."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, Literal

from face3dx.scans import Scan
from face3dx.tracking.track import Track
from face3dx.tracking.watcher import FRAME, Watcher


@dataclass(frozen=True)
class Event:
    kind: Literal["found", "hint", "decided", "lost"]
    frame: int  # from 0
    time: float  # seconds
    track: Track
    source: str | None  # the frame's name, such as its file

    def as_dict(self) -> dict[str, Any]:
        fields = asdict(self.track)
        when = {"event": self.kind, "frame": self.frame, "time": self.time, "source": self.source}
        return when | {"track": fields.pop("id"), "subject": self.track.subject} | fields


def events(watcher: Watcher, frames: Iterable[Scan], period: float = FRAME) -> Iterator[Event]:
    """Frames with no time are `period` seconds apart. At the end, every track is lost."""
    known: dict[int, Track] = {}
    decided: set[int] = set()  # a track that comes back is not decided again
    for number, frame in enumerate(frames):
        time = number * period if frame.time is None else frame.time
        tracks = {track.id: track for track in watcher.update(frame, time)}
        event = partial(Event, frame=number, time=time, source=frame.name)
        yield from (event("lost", track=t) for t in known.values() if t.id not in tracks)
        for track in tracks.values():
            if track.id not in known:  # a decision is first told by its own event
                yield event(
                    "found", track=track if track.id in decided else replace(track, result=None)
                )
            elif track.hint and track.hint != known[track.id].hint:
                yield event("hint", track=track)
            if track.result is not None and track.id not in decided:
                decided.add(track.id)
                yield event("decided", track=track)
        known, decided = tracks, decided & watcher.ids
    yield from (event("lost", track=track) for track in known.values())
