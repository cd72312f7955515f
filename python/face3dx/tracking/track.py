"""What a watcher says of one face."""

from dataclasses import dataclass
from enum import StrEnum

from face3dx.matching import Result


class Hint(StrEnum):
    COME_CLOSER = "come closer"
    FACE_THE_CAMERA = "face the camera"
    UNCOVER = "uncover your face"
    HOLD_STILL = "hold still"


@dataclass(frozen=True)
class Track:
    """A face in one frame of a stream.

    Attributes
    ----------
    id : int
        The same from frame to frame, and never used for another track.
    position : (float, float, float)
        About the nose tip, in the frame and unit of the scan.
    result : Result or None
        The track's one decision, once it is made.
    hint : str or None
        Until then, what the person can do: "come closer", "face the camera", "uncover your face"
        or "hold still".
    subject : str or None
        The name, once there is a match.
    """

    id: int
    position: tuple[float, ...]
    result: Result | None
    hint: Hint | None

    @property
    def subject(self) -> str | None:
        return None if self.result is None else self.result.subject
