"""Synthetic people, for the demo and the tests. Accuracy on them says nothing of real faces."""

from face3dx.demo.camera import Shot, photograph
from face3dx.demo.dataset import write_dataset
from face3dx.demo.people import EXPRESSIONS, Person

__all__ = ["EXPRESSIONS", "Person", "Shot", "photograph", "write_dataset"]
