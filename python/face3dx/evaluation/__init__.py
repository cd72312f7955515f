"""Protocols and the figures that they give."""

from face3dx.evaluation.identification import evaluate
from face3dx.evaluation.results import Evaluation, ProbeResult
from face3dx.evaluation.studies import Study, study

__all__ = ["Evaluation", "ProbeResult", "Study", "evaluate", "study"]
