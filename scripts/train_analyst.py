"""Train the analyst's network on the analysed chorales that are not held out. It takes about five minutes.

    python scripts/train_analyst.py ../shared/labels/harmony ../shared/corpus/Jsb16thSeparated.json

So that it can read other textures, each chorale also comes slower, faster, thinned out, and broken into figures.
"""

import sys
from bisect import bisect_right
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from random import Random

import numpy as np
import torch

from fugue.analysis import analyst
from fugue.analysis.texture import pauses_of
from fugue.grid import Grid
from fugue.lab.analyses import Analysed, Label, read_analyses
from fugue.score import Key, Metre, Note
from fugue.theory.chords import TONES
from fugue.theory.intervals import OCTAVE
from fugue.theory.keys import SCALES, key_number

WIDTH, EPOCHS, BATCH, VARIANTS, DROPOUT = 32, 80, 4, 16, 0.15
UNKNOWN = -100  # PyTorch skips such a target.
HEADS = (analyst.CHORDS, analyst.KEYS, analyst.BASSES)
Example = tuple[torch.Tensor, torch.Tensor]

random = Random(0)


def label_at(labels: list[Label], time: Fraction) -> Label:
    return labels[max(bisect_right(labels, time, key=lambda label: label.onset) - 1, 0)]


def example(piece: Analysed) -> Example:
    grid = Grid.of(piece.score)
    starts = analyst.slice_starts(grid)
    targets = [targets_of(label_at(piece.labels, start * grid.step)) for start in starts.tolist()]
    return torch.tensor(analyst.features(grid, pauses_of(piece.score, grid), starts)), torch.tensor(targets)


def targets_of(label: Label) -> tuple[int, int, int]:
    above = tuple(sorted((each - label.root) % OCTAVE for each in label.classes))
    chords = {TONES[quality]: OCTAVE * index + label.root for index, quality in enumerate(analyst.QUALITIES)}
    return chords.get(above, UNKNOWN), key_number(label.key), label.bass


def varied(piece: Analysed) -> Analysed:
    score, labels = piece
    voices = [list(voice) for voice in score.voices]
    if random.random() < 0.6:
        voices = [thinned(voice, share) for voice, share in zip(voices, (0.15, 0.4, 0.4, 0.05), strict=False)]
    if is_figured := random.random() < 0.6:
        voices = [figured(voice, labels, random.choice((0, 0.3, 0.8))) for voice in voices]
    if is_figured or random.random() < 0.5:
        voices = [[note._replace(fermata=False) for note in voice] for voice in voices]
    pace = Fraction(random.choice((1, 1, 2, 2) if is_figured else (1, 2, 4, 0.5, 0.5)))
    voices = [[note._replace(start=note.start * pace, length=note.length * pace) for note in v] for v in voices]
    metres = [Metre(m.numerator, max(int(m.denominator / pace), 1), m.start * pace) for m in score.metres]
    if random.random() < 0.6:
        metres = [Metre(4, 4, metre.start) if metre.numerator == 4 else metre for metre in metres]
    key = Key(score.key.sharps + random.randint(-1, 1), random.random() < 0.5) if random.random() < 0.3 else score.key
    score = replace(score.with_voices(voices), metres=tuple(metres), key=key)
    return Analysed(score, [label._replace(onset=label.onset * pace) for label in labels])


def thinned(voice: list[Note], share: float) -> list[Note]:
    """It rests for some stretches."""
    length = random.choice((3, 8, 16))
    rests = {stretch: random.random() < share for stretch in {note.start // length for note in voice}}
    return [note for note in voice if not rests[note.start // length]]


def figured(voice: list[Note], labels: list[Label], share: float) -> list[Note]:
    notes = []
    for note, following in zip(voice, [*voice[1:], None], strict=False):
        label, pitches = label_at(labels, note.start), [note.pitch]
        in_one_chord = label is label_at(labels, note.end - Fraction(1, 8))
        if following and Fraction(1, 2) <= note.length <= 2 and in_one_chord and random.random() < share:
            pitches = figure(note.pitch, following.pitch, label, 4 if note.length >= 1 else 2)
        length = note.length / len(pitches)
        notes += [Note(note.start + i * length, length, pitch) for i, pitch in enumerate(pitches)]
    return notes


def figure(pitch: int, goal: int, label: Label, count: int) -> list[int]:
    """So many notes on the way to the goal. One outside the chord is reached and left by step."""
    scale = {(label.key.tonic + degree) % OCTAVE for degree in SCALES[int(label.key.minor)]}
    if label.key.minor and (label.key.tonic - 1) % OCTAVE in label.classes:
        scale = scale - {(label.key.tonic - d) % OCTAVE for d in (2, 4)} | {(label.key.tonic - 3) % OCTAVE}
    altered = label.classes - scale
    scale = {each for each in scale if not {(each + 1) % OCTAVE} & altered} | label.classes | {pitch % OCTAVE}
    near = [each for each in range(pitch - 8, pitch + 9) if each % OCTAVE in scale]
    for _ in range(30):
        line = [pitch]
        while len(line) < count:
            weights = [0 if each == line[-1] else 6 if abs(each - line[-1]) <= 2 else 1 for each in near]
            line += random.choices(near, weights)
        steps = [abs(b - a) <= 2 for a, b in zip(line, [*line[1:], goal], strict=True)]
        if all(line[i] % OCTAVE in label.classes or steps[i - 1] and steps[i] for i in range(1, count)):
            return line
    return [pitch]


def initial_weights(inputs: int) -> dict[str, torch.Tensor]:
    def drawn(*shape: int, gain: float = 1) -> torch.Tensor:
        return torch.randn(shape) * gain / np.prod(shape[:-1]) ** 0.5

    weights = {"input": drawn(OCTAVE, inputs, WIDTH), "output": drawn(WIDTH, len(analyst.QUALITIES) + 3)}
    for layer in range(len(analyst.REACHES)):
        weights[f"time{layer}"], weights[f"bias{layer}"] = drawn(3, WIDTH, WIDTH), torch.zeros(WIDTH)
        weights[f"pitch{layer}"] = drawn(OCTAVE, WIDTH, WIDTH, gain=0.3)
    return {name: weight.requires_grad_() for name, weight in weights.items()}


def loss(weights: dict[str, torch.Tensor], batch: list[Example]) -> torch.Tensor:
    inputs, targets = (torch.cat(column) for column in zip(*batch, strict=True))
    pieces = np.repeat(np.arange(len(batch)), [len(own) for own, _ in batch])
    heard = analyst.network(weights, inputs, pieces, lambda x: x * (torch.rand_like(x) > DROPOUT) / (1 - DROPOUT))
    scores = [analyst.by_kind(heard, head) for head in HEADS]
    return torch.stack([torch.nn.functional.cross_entropy(s, targets[:, i]) for i, s in enumerate(scores)]).sum()


def train(chorales: list[Analysed]) -> dict[str, np.ndarray]:
    torch.manual_seed(0)
    versions = [[example(piece), *(example(varied(piece)) for _ in range(VARIANTS))] for piece in chorales]
    weights, batches = initial_weights(versions[0][0][0].shape[2]), range(0, len(versions), BATCH)
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.003, total_steps=EPOCHS * len(batches), pct_start=0.1)
    for _ in range(EPOCHS):
        lessons = [own[0] if random.random() < 0.3 else random.choice(own) for own in versions]
        random.shuffle(lessons)
        for first in batches:
            optimiser.zero_grad()
            loss(weights, lessons[first : first + BATCH]).backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
            optimiser.step()
            schedule.step()
    return {name: weight.detach().numpy().astype(np.float16) for name, weight in weights.items()}


if __name__ == "__main__":
    np.savez_compressed(analyst.WEIGHTS, **train(read_analyses(*map(Path, sys.argv[1:]))["train"]))
