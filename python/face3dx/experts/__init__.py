"""An expert is one way to measure the distance between two faces."""

from face3dx.experts.embeddings import embedding_expert
from face3dx.experts.expert import Cohort, Expert, Vectors
from face3dx.experts.icp_baseline import IcpBaseline
from face3dx.experts.pairwise import PairwiseExpert
from face3dx.experts.partial_correlation import PartialCorrelation

AnyExpert = Expert | PairwiseExpert

__all__ = [
    "AnyExpert",
    "Cohort",
    "Expert",
    "IcpBaseline",
    "PairwiseExpert",
    "PartialCorrelation",
    "Vectors",
    "embedding_expert",
]
