"""Plans for the three uses: Contrapunctus XIV, any other unfinished fugue, and a new one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, combinations, count, cycle, islice

import numpy as np

from fugue.analysis.subjects import MOST_NOTES, Analysis, Subject, find_subjects
from fugue.compose.continuation import continuation_canvas, first_new_bar
from fugue.compose.fugue import countersubject
from fugue.compose.fugue.blocks import Block, Builder
from fugue.compose.fugue.layout import lay_out, length
from fugue.compose.fugue.plan import COUNTERSUBJECT, THEME, Ending, Plan
from fugue.compose.fugue.themes import at_home, changes_mode_well, related_keys, span, theme_of, transposed
from fugue.errors import FugueError
from fugue.grid import choose_step
from fugue.score import Key, Note, Score

# All that is particular to Contrapunctus XIV: the Art of Fugue's main theme in D minor, as pitches and sixteenths;
# the length, which leaves room for episodes and is shared much as Hughes shares his 47 bars; and Göncz's order.
MAIN_THEME = (74, 81, 77, 74, 73, 74, 76, 77, 79, 77, 76, 74), (8, 8, 8, 8, 8, 4, 4, 10, 2, 2, 2, 2)
MISSING_BARS = 56
ORDER_OF_ENTRIES = (0, 3, 2, 1)

SHORTEST_FUGUE = 24
ATTEMPTS = 5  # At a countersubject that can come back.
LONGEST_SUBJECT, WIDEST_SUBJECT = 12, 24  # In bars, and in semitones.
RANGES = {
    2: ((57, 81), (40, 65)),
    3: ((60, 82), (52, 74), (38, 62)),
    4: ((60, 81), (53, 74), (47, 69), (36, 62)),
    5: ((63, 82), (58, 77), (53, 72), (46, 67), (36, 60)),
}


def plan_completion(
    score: Score,
    seed: int = 0,
    *,
    bars: int | None = None,
    ending: Ending | None = None,
    subjects: Sequence[Sequence[Note]] = (),
) -> Plan:
    """How to finish this fugue. `subjects` replace those that the analysis finds."""
    if len(score.voices) not in RANGES:
        raise FugueError(f"a fugue to complete has 2 to 5 voices, and this piece has {len(score.voices)}")
    analysis = find_subjects(score, subjects)
    if not analysis.subjects:
        raise FugueError("no subject was found: no voice answers the opening melody; mark the subject's notes yourself")
    first, home = first_new_bar(score), score.key.tonal
    themes = tuple(at_home(theme_of(name, notes, score), home) for name, notes in analysis.subjects)
    for theme in themes:
        _check_subject(theme, first.metre.bar)
    metre = first.metre._replace(start=Fraction(0))
    plan = Plan(home, metre, choose_step(score), _ranges(score), themes, first.start, ending=ending or Ending())
    lead_in = int((score.end - first.start) // metre.bar) + 1
    if is_contrapunctus_14(score, analysis):
        theme = _main_theme(plan)
        plan = replace(plan, themes=(*themes, theme))
        plan = replace(plan, themes=plan.themes + countersubject.written_for(plan, theme, seed))
        builder = Builder(plan, np.random.default_rng(seed), _combined(analysis))
        return _with_main_theme(builder, analysis, lead_in, MISSING_BARS if bars is None else bars)
    plan = replace(plan, themes=themes + countersubject.found_in(score, analysis, plan))
    return _from_own_subjects(Builder(plan, np.random.default_rng(seed), _combined(analysis)), lead_in, bars)


def plan_fugue(
    subject: Score, voices: int = 4, seed: int = 0, *, bars: int | None = None, ending: Ending | None = None
) -> Plan:
    """A new fugue on a melody, or on the first subject of a piece."""
    page, theme = blank_page(subject, voices), subject_of(subject)
    _check_subject(theme, subject.metres[0].bar)
    if np.ptp([note.pitch for note in theme.notes]) > WIDEST_SUBJECT:
        raise FugueError("the subject spans more than two octaves, which no voice can hold")
    step = choose_step(page.with_voices([theme.notes]))
    plan = Plan(subject.key.tonal, subject.metres[0], step, RANGES[voices], (theme,), ending=ending or Ending())
    for attempt in range(ATTEMPTS):
        themes = theme, *countersubject.written_for(plan, theme, seed + 1000 * attempt)
        found = _on_one_subject(Builder(replace(plan, themes=themes), np.random.default_rng(seed)), bars)
        if sum(entry.subject == COUNTERSUBJECT for entry in found.entries) >= 2:
            break
    return found


def blank_page(subject: Score, voices: int) -> Score:
    """What a new fugue on this subject is written on."""
    if not 2 <= voices <= 4:
        raise FugueError(f"a new fugue has 2 to 4 voices, not {voices}")
    title = f"Fugue on {subject.title}" if subject.title else "Fugue"
    return Score(((),) * voices, subject.key, subject.metres[:1], subject.tempos[:1], title=title)


def broken_off(score: Score, bar: int | None) -> Score:
    """The piece as it would be had it stopped before this bar."""
    return score if bar is None else continuation_canvas(score, bars=1, from_bar=bar).score


def is_contrapunctus_14(score: Score, analysis: Analysis) -> bool:
    """In any edition or key: four voices, three subjects of which the third spells B-A-C-H."""
    if len(score.voices) != 4 or len(analysis.subjects) != 3 or not score.key.minor:
        return False
    return np.diff([note.pitch for note in analysis.subjects[2].notes[:4]]).tolist() == [-1, 3, -1]


def _on_one_subject(builder: Builder, bars: int | None) -> Plan:
    """An exposition, at least two entries in related keys, and a stretto."""
    name = builder.plan.themes[0].name
    exposition = builder.exposition(name, builder.order(name))._replace(section="Exposition")
    middle = _middle(builder, [name])
    opening = [exposition, *_named(list(islice(middle, 2)), "Middle entries")]
    close = _close(builder, [name])
    usual = max(length(builder, [*opening, *close], 0), SHORTEST_FUGUE)
    return lay_out(builder, opening, middle, close, 0, usual if bars is None else bars)


def _with_main_theme(builder: Builder, analysis: Analysis, lead_in: int, bars: int) -> Plan:
    """Close the third section; expose the main theme; combine all four, upright, inverted and upright again."""
    plan, rng = builder.plan, builder.rng
    *own, _ = everything = [theme.name for theme in plan.themes if theme.name != COUNTERSUBJECT]
    last = builder.combination(everything, plan.key, lead=THEME)
    exposition = builder.exposition(THEME, ORDER_OF_ENTRIES, opening_partner=ORDER_OF_ENTRIES[-1])
    exposition = (builder.crowned(exposition, everything) or exposition)._replace(section="The main theme")
    if last is None:
        raise FugueError("these subjects do not combine with the main theme; check how they are marked")
    _, dominant, subdominant, *_ = related_keys(plan.key)
    key, lead = subdominant if rng.random() < 0.7 else dominant, builder.any_of(everything)
    inverted = builder.combination(everything, key, "inverted", lead)
    builder.stated.update(2 * [(entry.subject, entry.voice) for entry in analysis.entries[-len(own) :]])  # Just heard.
    closing = builder.combination(own, [plan.key, subdominant, dominant][rng.integers(3)])
    blocks = [exposition, last._replace(section="All four subjects")]
    if inverted:
        longer = [exposition, inverted._replace(section="All four subjects"), last]
        blocks = longer if length(builder, longer, lead_in, roomy=False) <= bars else blocks
    if closing:
        longer = [closing._replace(section="Close of the third section"), *blocks]
        blocks = longer if length(builder, longer, lead_in, roomy=False) <= bars else blocks
    return lay_out(builder, blocks[:-1], _middle(builder, everything[::-1]), blocks[-1:], lead_in, bars)


def _from_own_subjects(builder: Builder, lead_in: int, bars: int | None) -> Plan:
    """Entries in related keys until every voice has had the first subject, then a stretto or a combination."""
    names = [theme.name for theme in builder.plan.themes if theme.name != COUNTERSUBJECT]
    close, keys = _close(builder, names), _tour(builder)
    waiting = [voice for voice in range(builder.plan.voices) if not builder.stated[names[0], voice]]
    turns = [builder.entry(names[0], next(keys), [voice]) for voice in builder.rng.permutation(waiting).tolist()]
    middle = _middle(builder, names[::-1], keys)
    opening = [block for block in turns if block]
    if bars is None:
        opening += islice(middle, max(2 - len(opening), 0))
    opening = _named(opening, "Middle entries")
    usual = length(builder, [*opening, *close], lead_in)
    return lay_out(builder, opening, middle, close, lead_in, usual if bars is None else bars)


def _middle(builder: Builder, names: list[str], keys: Iterator[list[Key]] | None = None) -> Iterator[Block]:
    """Ever more blocks in related keys: single entries, and now and then a stretto or two subjects together."""
    for turn, name, choice in zip(count(), cycle(names), keys or _tour(builder)):
        block = None
        if len(names) > 1 and turn % 2 == 0:
            block = builder.combination([name, names[(turn + 1) % len(names)]], choice[0])
        elif turn % 3 == 2:
            block = builder.stretto(name, choice[0])
        if not (block := block or builder.entry(name, choice)):
            return
        yield block


def _close(builder: Builder, names: list[str]) -> list[Block]:
    """The last entries, at home: all the subjects together, or a stretto, or else the subject in an outer voice."""
    plan, outer = builder.plan, [0, builder.plan.voices - 1]
    if len(names) > 1 and (block := builder.combination(names[: plan.voices], plan.key, lead=names[0])):
        return _named([block], "The subjects together")
    if block := builder.stretto(names[0], plan.key):
        return _named([block], "Stretto")
    return _named([block] if (block := builder.entry(names[0], [plan.key], outer)) else [], "Last entry")


def _tour(builder: Builder) -> Iterator[list[Key]]:
    """Round the related keys, the usual ones first; each with the others that may stand in for it."""
    keys = related_keys(builder.plan.key)
    keys = [keys[index] for index in np.argsort(np.arange(len(keys)) + 2.5 * builder.rng.random(len(keys)))]
    usable = [key for key in keys if key.minor == builder.plan.key.minor or _all_change_mode(builder.plan)]
    return ([key, *usable] for key in cycle(usable))


def _all_change_mode(plan: Plan) -> bool:
    return all(changes_mode_well(theme, plan.key) for theme in plan.themes if theme.name != COUNTERSUBJECT)


def _combined(analysis: Analysis) -> frozenset[tuple[str, str, Fraction]]:
    """Each pair of subjects that the piece sounds together, with the delay of the second."""
    pairs = combinations([entry for entry in analysis.entries if entry.form in ("real", "tonal")], 2)
    return frozenset((a.subject, b.subject, b.onset - a.onset) for a, b in pairs if b.onset < a.end)


def _named(blocks: list[Block], section: str) -> list[Block]:
    return [block._replace(section=section) for block in blocks[:1]] + blocks[1:]


def _main_theme(plan: Plan) -> Subject:
    pitches, sixteenths = MAIN_THEME
    lengths = [plan.metre.bar * each / 16 for each in sixteenths]
    notes = map(Note, accumulate(lengths, initial=Fraction(0)), lengths, pitches)
    return transposed(Subject(THEME, tuple(notes)), plan.key.tonic - pitches[0] % 12)


def subject_of(score: Score) -> Subject:
    sounding = [voice for voice in score.voices if voice]
    if len(sounding) == 1:
        return theme_of("I", sounding[0], score, longest_last_note=score.metres[0].bar)
    if found := find_subjects(score).subjects:
        return theme_of(*found[0], score)
    raise FugueError(f"a subject is one melody, and this has {len(sounding)} voices, none of which answers another")


def _check_subject(theme: Subject, bar: Fraction) -> None:
    pitches = [note.pitch for note in theme.notes]
    if len(pitches) < 4 or len(set(pitches)) < 2:
        raise FugueError("a subject needs at least four notes, on more than one pitch")
    if span(theme) > LONGEST_SUBJECT * bar or len(pitches) > MOST_NOTES:
        raise FugueError(f"a subject can have {LONGEST_SUBJECT} bars and {MOST_NOTES} notes at most")


def _ranges(score: Score) -> tuple[tuple[int, int], ...]:
    """Where each voice has been, but for its rarest notes; where such a voice usually is, if it has hardly sung."""
    ranges = []
    for voice, usual in zip(score.voices, RANGES[len(score.voices)], strict=True):
        low, high = np.percentile([note.pitch for note in voice], [0.5, 99.5]) if len(voice) >= 30 else usual
        widen = max(19 - (high - low), 0) / 2
        ranges.append((round(low - widen), round(high + widen)))
    return tuple(ranges)
