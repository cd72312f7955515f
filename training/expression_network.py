"""Simulate faces with and without an expression, and train the network that takes it off.

usage: python training/expression_network.py ICT_FACEKIT.npz

It needs the `train` extra, and sees no real scan. `simulation/heads.py` describes the head model.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import nn

from face3dx.presets.default.chart import ON_FACE, SAMPLES
from face3dx.presets.default.expression import WEIGHTS_FILE
from face3dx.threads import one_blas_thread
from simulation.expressions import Scanner, charts_of
from simulation.heads import Heads

PEOPLE, EXPRESSIONS = 4000, 4
STEPS, BATCH, LEARNING_RATE, DECAY = 14000, 128, 2e-3, 0.05
WIDTH, CODE = 256, 48


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Linear(2 * len(SAMPLES) + 1, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.third, self.code = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, CODE)
        self.out = nn.Linear(CODE, 2 * int(ON_FACE.sum()))

    def forward(self, inputs):
        hidden = self.first(inputs).relu()
        hidden = hidden + self.third(self.second(hidden).relu())
        return self.out(self.code(hidden)).chunk(2, dim=-1)

    def exported(self):
        return {
            name: weights.detach().numpy().T.astype(np.float16, order="C")
            for name, weights in self.named_parameters()
        }


def loss_of(outputs, truth):
    """Laplace's negative log likelihood, but the scale does not excuse the movement's error."""
    (movement, log_scale), known = outputs, truth.isfinite()
    error = ((movement - truth.nan_to_num()).square() + 0.1**2).sqrt() * known
    scale = (error.detach() * (-log_scale).exp() + log_scale * known).mean()
    return error.mean() + 0.3 * scale, error.sum() / known.sum()


def train(charts, rng):
    net, scan = Network(), Scanner(charts, rng)
    optimiser = torch.optim.AdamW(net.parameters(), weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, STEPS, pct_start=0.05)
    errors = []
    for step in range(1, STEPS + 1):
        inputs, movement = (torch.from_numpy(array).float() for array in scan(BATCH))
        loss, error = loss_of(net(inputs), movement)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        errors.append(error.item())
        if step % 1000 == 0:
            print(f"{step}: {np.mean(errors[-1000:]):.3f} mm", flush=True)
    return net


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    heads, rng = Heads(parser.parse_args().model), np.random.default_rng(3)
    torch.manual_seed(0)
    torch.set_num_threads(1)  # the same weights on any number of cores
    with one_blas_thread():
        charts = np.array([charts_of(heads, EXPRESSIONS, rng) for _ in range(PEOPLE)])
        np.savez(WEIGHTS_FILE, **train(charts, rng).exported())
