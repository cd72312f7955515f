"""An expert is one way to measure the distance between two faces."""

from face3dx.experts.edges import Edges
from face3dx.experts.embeddings import embedding_expert
from face3dx.experts.expert import Expert, Templates
from face3dx.experts.icp_baseline import IcpBaseline
from face3dx.experts.pairwise import PairwiseExpert
from face3dx.experts.realignment import Realignment

__all__ = [
    "Edges",
    "Expert",
    "IcpBaseline",
    "PairwiseExpert",
    "Realignment",
    "Templates",
    "embedding_expert",
]
