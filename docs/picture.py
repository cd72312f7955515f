"""Draws picture.png, the README's picture, from the demo's synthetic people."""

from pathlib import Path

from matplotlib.figure import Figure

import face3dx as fx
from face3dx.demo import Person, photograph
from face3dx.reporting import plot_difference, plot_face

shot = photograph(Person(0), seed=1, expression="smile", turn=(-16, -8, 8))
probe = fx.register(shot.scan())
own, other = (fx.register(photograph(Person(number), seed=2).scan()) for number in (0, 4))

figure = Figure((11, 2.7), dpi=85, layout="constrained")
panels = figure.subplots(1, 6, width_ratios=[1.15, 1, 1, 1, 1, 1])
depth = shot.depth[8:-8, 16:-16]
panels[0].imshow(depth, cmap="magma_r", vmin=700, vmax=810, alpha=1.0 * (depth > 0))
panels[0].set_axis_off()
plot_face(probe, panels[1])
plot_face(own, panels[2])
plot_difference(probe, own, panels[3])
plot_face(other, panels[4])
plot_difference(probe, other, panels[5])
titles = ["A scan, smiling", "Its face, registered", "The same person", "Difference, ±5 mm"]
for panel, title in zip(panels, [*titles, "Someone else", "Difference, ±5 mm"], strict=True):
    panel.set_title(title)

figure.savefig(Path(__file__).with_suffix(".png"), pil_kwargs={"optimize": True})
