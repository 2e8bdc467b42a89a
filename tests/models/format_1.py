"""Weights in format 1, made from a seed."""

import numpy as np

SHAPES = {
    "contexts": (208, 64, 256),
    "candidates": (69, 64, 64),
    "up0": (256, 384),
    "up1": (256, 384),
    "down0": (384, 256),
    "down1": (384, 256),
    "action": (256, 3),
    "query": (256, 128),
    "mix": (64, 64),
    "outline": (87, 64, 160),
    "outline_up": (160, 320),
    "outline_down": (320, 160),
    "outline_out": (160, 96),
}


def write_format_1(path):
    rng = np.random.RandomState(1)  # Its stream never changes.
    np.savez(
        path, format=1, **{name: rng.uniform(-0.08, 0.08, shape).astype(np.float16) for name, shape in SHAPES.items()}
    )
