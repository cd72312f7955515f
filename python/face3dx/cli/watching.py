"""The command that follows faces through a recording."""

import json
import math
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from click import argument, command, echo, option

import face3dx as fx
from face3dx.cli import options as o
from face3dx.cli.gallery_commands import existing

if TYPE_CHECKING:
    from face3dx.tracking.events import Event


@command
@o.gallery
@argument("recording", type=Path, help="A folder of frames, a .bag or an .r3d.")
@o.rate_option("For each track; 0.01 is 1%.")
@option(
    "--fps", default=30, type=float, metavar="N", help="Frames a second, if they have no times."
)
@option(
    "--json", "json_file", metavar="FILE", help="One line for each event; - is stdout, at once."
)
@o.reads_recordings
def watch(
    reading: dict[str, Any],
    gallery: Path,
    recording: Path,
    rate: float | None,
    fps: float,
    json_file: str | None,
) -> None:
    """Follow the faces in a recording, and say who each is."""
    from face3dx.cli import terminal
    from face3dx.files import writing
    from face3dx.threads import read_ahead
    from face3dx.tracking.events import events

    if not 0 < fps < math.inf:
        raise fx.InputError(f"--fps must be a positive number, not {fps}")
    terminal.check_json_output(json_file, gallery)
    event = None
    with terminal.working(), ExitStack() as outputs:
        watcher, frames = existing(gallery).watch(rate), fx.read_frames(recording, **reading)
        file = outputs.enter_context(writing(json_file)) if json_file and json_file != "-" else None
        try:
            for event in events(watcher, read_ahead(frames), 1 / fps):
                line = json.dumps({"face3dx": fx.__version__} | event.as_dict(), allow_nan=False)
                if file:
                    file.write(f"{line}\n".encode())
                if json_file == "-":
                    echo(line)
                else:
                    show(event)
        except BaseException:
            if event:  # what was seen before a recording broke off is a record too
                outputs.close()
            raise
    if event is None:
        terminal.tell("No face came into view. If one should have, check --depth-scale.")


def show(event: Event) -> None:
    from face3dx.cli import terminal

    track, result, news = event.track, event.track.result, str(event.kind)
    if event.kind == "decided" and result is not None:
        news = f"{result.decision}: {track.subject}" if result else result.decision
        news += f" (score {result.score:.2f})" if result.score is not None else ""
        news += f". {result.reason}" if result.reason else ""
    elif event.kind != "lost":
        news = ": ".join(filter(None, [news, track.hint or track.subject]))
    decimals = 0 if math.hypot(*track.position) > 100 else 2  # in millimetres, or in metres
    place = ", ".join(f"{value:z5.{decimals}f}" for value in track.position)
    text = f"frame {event.frame:4}  track {track.id} at ({place})  {news}"
    terminal.say(text, "bold" if event.kind == "decided" else None)
