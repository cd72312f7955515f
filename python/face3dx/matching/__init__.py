"""Templates, the matcher that compares them, and the model that it works from."""

from face3dx.matching.decisions import Candidate, Decision, Result
from face3dx.matching.enrolled import Enrolled
from face3dx.matching.matcher import Matcher, Matches
from face3dx.matching.model import Model
from face3dx.matching.model_file import as_model, load_model, model_or_default
from face3dx.matching.template import FaceLike, Template, Templates
from face3dx.matching.training import train

__all__ = [
    "Candidate",
    "Decision",
    "Enrolled",
    "FaceLike",
    "Matcher",
    "Matches",
    "Model",
    "Result",
    "Template",
    "Templates",
    "as_model",
    "load_model",
    "model_or_default",
    "train",
]
