"""An expert is one way to measure the distance between two faces."""

from face3dx.experts.expert import Expert, Templates

__all__ = ["Expert", "Templates"]
