"""Heads, what covers them, things that are no face, and the sensors that see them all."""
