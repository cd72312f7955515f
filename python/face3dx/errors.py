"""Every error that input can cause."""

import logging
from typing import Any, Self

log = logging.getLogger("face3dx")  # for problems that do not stop the work


class Face3dxError(Exception):
    """The base of all errors that input can cause."""

    source: str | None = None  # the file or scan that it is about

    def about(self, source: object) -> Self:
        """Name the file at the start of the message, unless one is named already."""
        if self.source is None and source is not None:
            self.source = str(source)
            self.args = (f"{source}: {self}",)
        return self


class InputError(Face3dxError, ValueError):
    """An argument or a file cannot be used. The message names the cause."""


class MissingExpertError(InputError):
    """A model needs an expert that is the user's own code, or a file that is not there."""


class RefusedError(InputError):
    """A face was not used: it is not life size or, to enrol, is too poor or is somebody else's."""


class NoFaceError(Face3dxError):
    """A scan was read, but no face was found in it."""

    candidate: Any = None  # the points that came nearest to one, in the frame of a face
