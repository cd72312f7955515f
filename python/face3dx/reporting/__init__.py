"""Pictures of scans and results, and faces as files."""

from face3dx.reporting.face_file import check_face_output, save_face
from face3dx.reporting.inspection import check_picture_output, inspection_figure, save_picture

__all__ = [
    "check_face_output",
    "check_picture_output",
    "inspection_figure",
    "save_face",
    "save_picture",
]
