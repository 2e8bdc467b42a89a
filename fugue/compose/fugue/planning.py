"""Plans for the three uses: Contrapunctus XIV, any other unfinished fugue, and a new one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import count, cycle
from statistics import fmean

import numpy as np

from fugue.analysis.subjects import MOST_NOTES, Subject, find_subjects
from fugue.compose.continuation import continuation_canvas, first_new_bar
from fugue.compose.fugue import contrapunctus, countersubject
from fugue.compose.fugue.blocks import Block, Builder
from fugue.compose.fugue.customs import LONGEST_SUBJECT, Customs, begun_entries, material_of
from fugue.compose.fugue.friction import FORBIDDEN
from fugue.compose.fugue.layout import Layout
from fugue.compose.fugue.plan import COUNTERSUBJECT, Ending, Plan, PlannedEntry
from fugue.compose.fugue.themes import at_home, changes_mode_well, dominant_of, related_keys, span, theme_of
from fugue.compose.fugue.tuning import BEYOND_RANGE, DRAFTS
from fugue.compose.phrasing.material import Material
from fugue.compose.search.tuning import RARE
from fugue.errors import FugueError
from fugue.grid import choose_step
from fugue.score import Key, Note, Score
from fugue.theory.keys import numbered_key

WIDEST_SUBJECT = 24  # Semitones.
RANGES = {  # Where Bach's voices lie, but for a few notes.
    2: ((58, 82), (41, 67)),
    3: ((60, 83), (52, 76), (39, 66)),
    4: ((62, 83), (56, 77), (47, 70), (38, 63)),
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
    piece, first, home = material_of(score), first_new_bar(score), score.key.tonal
    assert piece
    analysis = find_subjects(score, subjects) if subjects else piece.analysis
    if not analysis.subjects:
        raise FugueError("no subject was found: no voice answers the opening melody; mark the subject's notes yourself")
    themes = tuple(_theme_at_home(subject, piece) for subject in analysis.subjects)
    for theme in themes:
        _check_subject(theme, first.metre.bar)
    metre = first.metre._replace(start=Fraction(0))
    plan = Plan(home, metre, choose_step(score), _ranges(score), themes, first.start, ending=ending or Ending())
    customs, is_bachs = (
        Customs(plan, piece, np.random.default_rng(seed)),
        contrapunctus.is_contrapunctus_14(score, analysis),
    )
    if is_bachs:
        plan = replace(plan, themes=(*themes, theme := contrapunctus.main_theme(plan)))
        company = countersubject.written_for(plan, theme, customs.motion, seed, 1)  # A rehearsal drafts more.
    else:
        company = countersubject.found_in(score, analysis, plan)
    builder = Builder(replace(plan, themes=plan.themes + company), customs)
    layout = Layout(builder, _open_from(piece, plan), signature=themes[-1].name * is_bachs)
    if is_bachs:
        return layout.placed(contrapunctus.missing_blocks(layout, analysis, middle_blocks(builder), bars), bars)
    return _with_middle(layout, [], customs.bars() - len(score.bars), bars)


def plan_fugue(
    subject: Score,
    voices: int = 4,
    seed: int = 0,
    *,
    bars: int | None = None,
    ending: Ending | None = None,
    counter: Score | None = None,
    second: Score | None = None,
) -> Plan:
    """A new fugue on a melody, or on the first subject of a piece.

    A `counter` subject is written as it sounds against the subject, from the same barline. A `second` subject gets an
    exposition of its own, and is then combined with the first.
    """
    page, ending = blank_page(subject, voices), ending or Ending()
    themes = (subject_of(subject), *([subject_of(second)._replace(name="II")] if second else []))
    for theme in themes:
        _check_subject(theme, subject.metres[0].bar)
        if np.ptp([note.pitch for note in theme.notes]) > WIDEST_SUBJECT:
            raise FugueError("the subject spans more than two octaves, which no voice can hold")
    company = (_own_countersubject(counter),) if counter else ()
    step = choose_step(page.with_voices([theme.notes for theme in themes + company]))
    plan = Plan(subject.key.tonal, subject.metres[0], step, RANGES[voices], themes, ending=ending)
    customs = Customs(plan, None, np.random.default_rng(seed))
    if company and min(countersubject.frictions(plan, themes[0], company[0].notes)) >= FORBIDDEN:
        raise FugueError("the countersubject makes parallels with the subject, or clashes with it too often")
    plan = replace(
        plan, themes=themes + (company or countersubject.written_for(plan, themes[0], customs.motion, seed, DRAFTS)[:1])
    )
    plan, first = _opening(plan, customs.rng)
    builder = Builder(plan, customs)
    blocks = [builder.exposition("I", builder.order("I", first.voice), first)._replace(section="Exposition")]
    if second:
        blocks += [builder.exposition("II", builder.order("II"))._replace(section="Second subject")]
    return _with_middle(Layout(builder, Fraction(0)), blocks, customs.bars(), bars)


def blank_page(subject: Score, voices: int) -> Score:
    """What a new fugue on this subject is written on."""
    if not 2 <= voices <= 4:
        raise FugueError(f"a new fugue has 2 to 4 voices, not {voices}")
    title = f"Fugue on {subject.title}" if subject.title else "Fugue"
    return Score(((),) * voices, subject.key, subject.metres[:1], subject.tempos[:1], title=title)


def broken_off(score: Score, bar: int | None) -> Score:
    """The piece as it would be had it stopped before this bar."""
    return score if bar is None else continuation_canvas(score, bars=1, from_bar=bar).score


def middle_blocks(builder: Builder, visited: Sequence[Key] = ()) -> Iterator[Block]:
    """Ever more blocks in related keys: an entry, perhaps answered; now and then a stretto, or two subjects at once."""
    plan, names, customs = builder.plan, _subjects(builder.plan), builder.customs
    visited = [plan.key, *visited]
    for turn, name in zip(count(), cycle(names[::-1])):
        near = [key for key in related_keys(plan.key) if _can_take(plan, name, key)]
        key, block = customs.next_key(visited[-1], near, [*visited, dominant_of(plan.key)]), None
        if len(names) > 1 and turn % 2 == 0:
            block = builder.combination([[name, other] for other in names if other != name], key, clean=True)
        elif (turn + 1) % plan.voices == 0:
            block = builder.stretto(name, key)
        answered = dominant_of(key) in [plan.key, *near] and not customs.has_episode()
        if not (block := block or builder.entry(name, key, answered=answered)):
            return
        visited += [entry.key for entry in block.entries]
        yield block


def _with_middle(layout: Layout, opening: list[Block], usual: int, bars: int | None) -> Plan:
    """After these blocks, middle entries and the close: so many bars, or else about the usual number.

    Unless the bars are too few, the new music has the subject as often as there are voices, and in two related keys.
    """
    builder, middle = layout.builder, list[Block]()
    close, extras = _close(builder), middle_blocks(builder, [block.key for block in opening])
    if bars is not None and layout.bars(opening + close, roomy=False) > bars:
        close = close[-1:]
    while len(middle) < 2 or sum(block.statements for block in middle + close[-1:]) < builder.plan.voices:
        extra = next(extras, None)
        if not extra or (bars is not None and layout.bars([*opening, *middle, extra, *close], roomy=False) > bars):
            break
        middle.append(extra)
    blocks, first = layout.filled(opening + middle, extras, close, usual if bars is None else bars), len(opening)
    blocks[first] = blocks[first]._replace(section=blocks[first].section or "Middle entries")
    return layout.placed(blocks, bars)


def _close(builder: Builder) -> list[Block]:
    """The last entries, at home: all the subjects together; or a stretto if there is one, and an outer voice."""
    plan, names = builder.plan, _subjects(builder.plan)
    if len(names) > 1:
        if together := builder.combination([names[: plan.voices]], plan.key, lead=(names[0], (0, plan.voices - 1))):
            return [together._replace(section="The subjects together")]
        if not plan.start:
            raise FugueError("the two subjects do not go together at any distance; try another second subject")
    stretto, last = builder.stretto(names[0], plan.key), builder.entry(names[0], plan.key, [0, plan.voices - 1])
    found = [(block, name) for block, name in ((stretto, "Stretto"), (last, "Last entry")) if block]
    return [block._replace(section="" if index else name) for index, (block, name) in enumerate(found)]


def _opening(plan: Plan, rng: np.random.Generator) -> tuple[Plan, PlannedEntry]:
    """The subject as it was given, in a voice where it lies well. That voice's range is widened to hold it."""
    theme, ranges = plan.themes[0], list(plan.ranges)
    pitches = [note.pitch for note in theme.notes]
    distances = [abs(fmean(each) - fmean(pitches)) for each in ranges[: plan.voices - plan.ending.organ_pedals]]
    voice = int(np.argmin(distances - BEYOND_RANGE * rng.random(len(distances))))
    if distances[voice] < 12:  # Further off, the voice soon goes back to its own range.
        ranges[voice] = min(ranges[voice][0], *pitches), max(ranges[voice][1], *pitches)
    plan = replace(plan, ranges=tuple(ranges))
    return plan, PlannedEntry(theme.name, voice, theme.notes[0].start, plan.key, octave=-plan.octaves(pitches, voice))


def _open_from(piece: Material, plan: Plan) -> Fraction:
    """When the piece's own notes are over, and any entry that they had begun."""
    return max(
        [plan.start, piece.score.end - plan.stride, *(each.arrival * plan.step for each in begun_entries(piece))]
    )


def _theme_at_home(subject: Subject, piece: Material) -> Subject:
    score, middle = piece.score, subject.notes[len(subject.notes) // 2].start
    theme, home = theme_of(*subject, score), score.key.tonal
    if subject.notes[0].start == min(voice[0].start for voice in score.voices if voice):
        return theme
    return at_home(theme, home, numbered_key(piece.keys[min(middle // piece.grid.step, len(piece.keys) - 1)]))


def _own_countersubject(melody: Score) -> Subject:
    notes = {note.start: Note(*note[:4]) for note in melody.notes}
    if sum(map(bool, melody.voices)) > 1 or not 2 <= len(notes) <= MOST_NOTES:
        raise FugueError(f"a countersubject is one melody of 2 to {MOST_NOTES} notes")
    return Subject(COUNTERSUBJECT, tuple(notes.values()))


def _subjects(plan: Plan) -> list[str]:
    return [theme.name for theme in plan.themes if theme.name != COUNTERSUBJECT]


def _can_take(plan: Plan, subject: str, key: Key) -> bool:
    return key.minor == plan.key.minor or changes_mode_well(plan.theme(subject), plan.key)


def subject_of(score: Score) -> Subject:
    sounding = [voice for voice in score.voices if voice]
    if len(sounding) == 1:
        return theme_of("I", sounding[0], score)
    if found := find_subjects(score).subjects:
        *notes, last = (theme := theme_of(*found[0], score)).notes
        return theme._replace(notes=(*notes, last._replace(length=min(last.length, score.metres[0].beat))))
    raise FugueError(f"a subject is one melody, and this has {len(sounding)} voices, none of which answers another")


def _check_subject(theme: Subject, bar: Fraction) -> None:
    pitches = [note.pitch for note in theme.notes]
    if len(pitches) < 4 or len(set(pitches)) < 2:
        raise FugueError("a subject needs at least four notes, on more than one pitch")
    if span(theme) > LONGEST_SUBJECT * bar or len(pitches) > MOST_NOTES:
        raise FugueError(f"a subject can have {LONGEST_SUBJECT} bars and {MOST_NOTES} notes at most")


def _ranges(score: Score) -> tuple[tuple[int, int], ...]:
    """Where each voice has been, but for its rarest notes; where such a voice usually is, if it has hardly sung."""
    ranges, narrowest = [], np.ptp(RANGES[len(score.voices)], axis=1).min()
    for voice, usual in zip(score.voices, RANGES[len(score.voices)], strict=True):
        low, high = (
            np.quantile([note.pitch for note in voice], [RARE, 1 - RARE]) if len(voice) > np.ptp(usual) else usual
        )
        widen = max(narrowest - (high - low), 0) / 2
        ranges.append((round(low - widen), round(high + widen)))
    return tuple(ranges)
