"""What a project must be like to be opened, since its file may come from anyone."""

import re
from itertools import islice, pairwise

from fugue.errors import FugueError
from fugue.formats.limits import MAX_VERSES
from fugue.project.value import Project
from fugue.project.work import PITCHES, Work
from fugue.score import MAX_BARS, MAX_QUARTERS, MAX_VOICES, MODES, Key, Score

MAX_NOTES = 100_000  # Of one score: the longest piece that can be read, and room for what is added to it.


def check(project: Project) -> None:
    _require(not any(take.project.takes for take in project.takes), "a take has takes of its own")
    _require(all(take.project.page == project.page for take in project.takes), "a take is of another page")
    for each in (project, *(take.project for take in project.takes)):
        subjects = (*each.subjects, *each.source.subjects, *each.score.subjects)
        for score in (each.source, *(Score((subject,)) for subject in subjects)):
            check_work(Work(score))
        if each.work:
            check_work(each.work)
        _require(any(each.source.voices) or each.kind == "uploaded-tune", "its source has no notes")
        _require(all(subjects), "a subject has no notes")
        _check_key(each.choices.key or Key())
        _require(all(pin.start <= 2 * MAX_QUARTERS for pin in each.choices.pins), "a chord is fixed beyond any piece")


def check_work(work: Work) -> None:
    _check_frame(work.score)
    notes, voices = list(work.score.notes), range(len(work.score.voices))
    _require(0 < len(voices) <= MAX_VOICES, f"a piece has 1 to {MAX_VOICES} voices")
    _require(len(notes) <= MAX_NOTES, f"a piece has {MAX_NOTES} notes at most")
    _require(all(n.length and n.pitch in PITCHES and abs(n.alter or 0) <= 2 for n in notes), "a note is impossible")
    in_order = all(one.start <= next_.start for voice in work.score.voices for one, next_ in pairwise(voice))
    _require(in_order, "the notes are out of order")
    bars = islice(work.score.bars_until(work.score.end), 2 * MAX_BARS, None)
    _require(next(bars, None) is None, "a piece has too many bars")
    _require(work.score.end <= 2 * MAX_QUARTERS, "a piece is too long")
    _check_texts(work.score)
    named = {*work.locked_voices, *(silence.voice for silence in work.silences)}
    _require(named <= set(voices), "a lock is on a voice that is not there")


def _check_frame(score: Score) -> None:
    for changes, name in ((score.metres, "metres"), (score.tempos, "tempos")):
        starts = [change.start for change in changes]
        _require(bool(starts) and starts == sorted(starts), f"the {name} are missing or out of order")
    _require(all(metre.is_usable for metre in score.metres), "a metre is impossible")
    _require(all(0 < tempo.quarters_per_minute < 10_000 for tempo in score.tempos), "a tempo is impossible")
    _check_key(score.key)
    _require(score.pickup <= score.metres[0].bar, "the pickup is longer than a bar")


def _check_texts(score: Score) -> None:
    _require(all(0 < each.verse <= MAX_VERSES for n in score.notes for each in n.words), "a verse is impossible")
    names = (name for chord in score.chords for name in (chord.root, chord.bass))
    _require(all(re.fullmatch("([A-G](#{0,2}|b{0,2}))?", name) for name in names), "a chord symbol is impossible")
    for starts in [chord.start for chord in score.chords], [figures.start for figures in score.figures]:
        _require(starts == sorted(starts), "the chord symbols or figures are out of order")


def _check_key(key: Key) -> None:
    _require(abs(key.sharps) <= 7 and key.scale in MODES, "a key is impossible")


def _require(sound: bool, fault: str) -> None:
    if not sound:
        raise FugueError(f"this project is damaged: {fault}")
