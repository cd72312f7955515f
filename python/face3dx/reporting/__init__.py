"""Plots and pages of results, pictures of scans, and faces as files."""

from face3dx.reporting.comparisons import plot_condition, plot_experts, plot_rules
from face3dx.reporting.curves import plot_cmc, plot_det, plot_distributions
from face3dx.reporting.ensembles import plot_best_n, plot_diversity
from face3dx.reporting.face_file import check_face_output, save_face
from face3dx.reporting.inspection import check_picture_output, inspection_figure, save_picture
from face3dx.reporting.page import check_report_output, save_report
from face3dx.reporting.portraits import comparison_figure, plot_difference, plot_face

__all__ = [
    "check_face_output",
    "check_picture_output",
    "check_report_output",
    "comparison_figure",
    "inspection_figure",
    "plot_best_n",
    "plot_cmc",
    "plot_condition",
    "plot_det",
    "plot_difference",
    "plot_distributions",
    "plot_diversity",
    "plot_experts",
    "plot_face",
    "plot_rules",
    "save_face",
    "save_picture",
    "save_report",
]
