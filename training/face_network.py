"""Simulate scans, train the face network on them, and write its weights.

usage: python training/face_network.py ICT_FACEKIT.npz

It needs the `train` extra, and sees no real scan. `simulation/heads.py` describes the head model.
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from face3dx.registration import network
from face3dx.registration.anatomy import OTHER_SIDE
from face3dx.registration.network import BLOCK, LOG_SIZE, OFFSET, WEIGHTS_FILE
from face3dx.threads import one_blas_thread
from simulation.examples import Example, hard_negatives, of_a_head, of_a_thing
from simulation.heads import Heads

# An image, and what PyTorch made of it, for the test of the NumPy code.
REFERENCE_FILE = Path(__file__).parents[1] / "tests/registration/network_reference.npz"
SCENES, HARD_SCENES = 28_000, 7000
BATCH, LEARNING_RATE, DECAY, HELD_OUT = 64, 3e-3, 0.05, 3000


class Network(nn.Module):
    def __init__(self):
        super().__init__()

        def convolution(inputs, outputs, size=3, stride=1):
            plain = nn.Conv2d(inputs, outputs, size, stride, int(size > 1), bias=False)
            return nn.Sequential(plain, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))

        self.a, self.b1 = convolution(4, 16, 4, 2), convolution(16, 40, 3, 2)
        self.b2, self.c1 = convolution(40, 40), convolution(40, 72, 3, 2)
        self.c2, self.d = convolution(72, 72), convolution(72, 96, 3, 2)
        self.whole = nn.Sequential(nn.Linear(96 * 20, 160, False), nn.BatchNorm1d(160), nn.ReLU())
        self.verdict, self.down = nn.Linear(160, 2), nn.Linear(160, 72)
        self.up, self.across = convolution(72, 24, 1), convolution(40, 24, 1)
        self.e, self.out = convolution(48, 40), nn.Conv2d(40, BLOCK**2 + 7 * 4, 1)
        self.voters = torch.tensor(network.voters(), dtype=torch.float32)

    def forward(self, images):
        fine = self.b2(self.b1(self.a(images.permute(0, 3, 1, 2))))
        middle = self.c2(self.c1(fine))
        whole = self.whole(self.d(middle).permute(0, 2, 3, 1).flatten(1))
        face, size = self.verdict(whole).T
        context = self.up(middle + self.down(whole)[..., None, None])
        joined = torch.cat([self.across(fine), functional.interpolate(context, scale_factor=2)], 1)
        cells = self.out(self.e(joined))
        votes = cells[:, BLOCK**2 :].permute(0, 2, 3, 1).reshape(len(cells), -1, 7, 4)
        places = self.voters[:, None] + OFFSET * votes[..., 1:]
        landmarks = (votes[..., :1].softmax(1) * places).sum(1)
        covered = functional.pixel_shuffle(cells[:, : BLOCK**2], BLOCK)[:, 0]
        return face, LOG_SIZE * size, landmarks, covered

    def exported(self):
        """With the batch normalisation folded in, and the inputs' axes first."""
        arrays = {}
        for name, layer in self.named_children():
            if isinstance(layer, nn.Sequential):
                is_linear = isinstance(layer[0], nn.Linear)
                fuse = nn.utils.fuse_linear_bn_eval if is_linear else nn.utils.fuse_conv_bn_eval
                layer = fuse(layer[0], layer[1])
            weight = layer.weight.detach().numpy().squeeze()
            arrays[name] = weight.T if weight.ndim == 2 else weight.transpose(2, 3, 1, 0)
            arrays[f"{name} bias"] = layer.bias.detach().numpy()
        return {name: np.ascontiguousarray(array, np.float16) for name, array in arrays.items()}


heads_in = cache(Heads)


def scene(model, number):
    rng = np.random.default_rng([1, number])
    with one_blas_thread():
        return list(of_a_head(heads_in(model), rng) if number % 4 else of_a_thing(rng))


def hard_scene(model, number):
    rng = np.random.default_rng([2, number])
    with one_blas_thread():
        return list(of_a_head(heads_in(model), rng, True) if number % 2 else hard_negatives(rng))


def simulated(make, model, scenes):
    with ProcessPoolExecutor() as pool:
        each = pool.map(partial(make, model), range(scenes), chunksize=50)
        columns = zip(*(example for examples in each for example in examples), strict=True)
    arrays = (torch.from_numpy(np.array(column)) for column in columns)
    return Example(*(array.float() if array.is_floating_point() else array for array in arrays))


def batch_of(examples, rows, mirrored=False):
    image, face, size, landmarks, covered = (column[rows] for column in examples)
    if mirrored:
        image, covered = image.flip(2), covered.flip(2)
        landmarks = landmarks[:, OTHER_SIDE] * torch.tensor([-1, 1, 1])
    return Example(image / 127, face, size, landmarks, covered)


def losses(outputs, truth):
    face, size, landmarks, covered = outputs
    judged, placed, seen = truth.face.isfinite(), truth.size.isfinite(), truth.covered >= 0
    errors = (landmarks[placed] - truth.landmarks[placed]).square().sum(-1).add(0.25).sqrt()
    entropy = functional.binary_cross_entropy_with_logits
    return {
        "face": 3 * entropy(face[judged], truth.face[judged]),
        "size": 6 * (size[placed] - truth.size[placed]).abs().mean(),
        "landmarks": 1.5 * errors.log().mean(),  # so that hidden ones do not drown the rest
        "covered": 4 * entropy(covered, truth.covered.clip(0).float(), seen / seen.float().mean()),
    }


def train(net, examples, epochs, learning_rate):
    """And write its weights, where the product reads them."""
    count, start = (len(examples.face) - HELD_OUT) // BATCH, time.monotonic()
    optimiser = torch.optim.AdamW(net.parameters(), weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, learning_rate, epochs * count, pct_start=0.1
    )
    for epoch in range(epochs):
        net.train()
        for rows in (HELD_OUT + torch.randperm(count * BATCH)).reshape(count, BATCH):
            batch = batch_of(examples, rows, mirrored=bool(rows[0] % 2))
            optimiser.zero_grad()
            sum(losses(net(batch.image), batch).values()).backward()
            optimiser.step()
            schedule.step()
        with torch.no_grad():
            batch = batch_of(examples, slice(HELD_OUT))
            found = losses(net.eval()(batch.image), batch)
        figures = (f"{name} {loss:.3f}" for name, loss in found.items())
        print(f"{epoch + 1}, {time.monotonic() - start:.0f} s; held out:", *figures, flush=True)
    np.savez(WEIGHTS_FILE, **net.exported())


def on_hard_examples(net, model, examples):
    """A second round, with what the first network gets wrong, and a quarter of the first data."""
    torch.manual_seed(1)
    hard, quarter = simulated(hard_scene, model, HARD_SCENES), len(examples.face) // 4
    both = (torch.cat([a[:quarter], b]) for a, b in zip(examples, hard, strict=True))
    train(net, Example(*both), 3, LEARNING_RATE / 4)
    image = examples.image[examples.face > 0.99][:1]
    outputs = (output[0].detach().numpy() for output in net(image / 127))
    np.savez_compressed(REFERENCE_FILE, image[0].numpy(), *outputs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    model = parser.parse_args().model
    examples = simulated(scene, model, SCENES)
    torch.manual_seed(0)
    net = Network().to(memory_format=torch.channels_last)
    train(net, examples, 8, LEARNING_RATE)
    on_hard_examples(net, model, examples)
