"""Pictures of scans and results."""

from face3dx.reporting.inspection import check_picture_output, inspection_figure, save_picture

__all__ = ["check_picture_output", "inspection_figure", "save_picture"]
