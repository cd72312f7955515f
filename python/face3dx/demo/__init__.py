"""Synthetic people, for the demo and the tests. Accuracy on them says nothing of real faces."""

from face3dx.demo.camera import Head, Shot, photograph
from face3dx.demo.dataset import write_dataset
from face3dx.demo.door import room, walk_up, watch_walk_up
from face3dx.demo.people import EXPRESSIONS, Person

__all__ = [
    "EXPRESSIONS",
    "Head",
    "Person",
    "Shot",
    "photograph",
    "room",
    "walk_up",
    "watch_walk_up",
    "write_dataset",
]
