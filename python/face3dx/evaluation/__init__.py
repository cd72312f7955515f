"""Protocols and the figures that they give."""

from face3dx.evaluation.identification import evaluate
from face3dx.evaluation.results import Evaluation, ProbeResult

__all__ = ["Evaluation", "ProbeResult", "evaluate"]
