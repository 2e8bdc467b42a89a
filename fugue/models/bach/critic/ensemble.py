"""The events of voices together: two at a time, all at one step, and over a phrase."""

import numpy as np

from fugue.compiled import inner, leaf, wide
from fugue.models.bach.critic.line import role_of, way
from fugue.models.bach.critic.scene import HORIZON, Scene, chord_at, clipped, emit, passage, pitch_at
from fugue.models.bach.cues import ONSET
from fugue.theory.intervals import is_perfect, scale_steps
from fugue.theory.metre import HALF_BAR, PULSE

INTERVAL, SUCCESSION, SPACING, TOGETHER, CROSS_RELATION, ON_PULSES = OF_PAIRS = np.arange(20, 26)
CHORD, STRIKES = np.arange(26, 28)
PROGRESSION, FUNCTION, BASS, BASS_DEGREES, TUNE, FLOW, DOUBLING = OF_PROGRESSIONS = np.arange(28, 35)
COPY, CIRCLING, VARIETY, STANDING, TEXTURE, ROLES, RUN, ACTIVITY = np.arange(35, 43)


@inner
def pair_events(music: np.ndarray, scene: Scene, t: int, v: int, out: np.ndarray) -> None:
    """With each voice below, where either strikes."""
    here, upper, nearest = scene.moments[t], pitch_at(music, t, v), True
    for u in range(v + 1, music.shape[1] if upper else 0):
        lower = pitch_at(music, t, u)
        if lower and max(music[t, v], music[t, u]) >= ONSET:
            over_bass = wide(not music[t, u + 1 :].any())
            _motion(music, here, t, v, u, over_bass, out)
            if nearest:
                emit(out, (SPACING, over_bass, min(max((upper - lower + 3) // 4, -1), 7), wide(upper == lower)))
        nearest &= lower == 0


@leaf
def _motion(music: np.ndarray, here: np.record, t: int, v: int, u: int, over_bass: int, out: np.ndarray) -> None:
    upper, lower = pitch_at(music, t, v), pitch_at(music, t, u)
    was_upper, was_lower = pitch_at(music, t - 1, v), pitch_at(music, t - 1, u)
    size, ways = abs(upper - lower) % 12, (way(was_upper, upper), way(was_lower, lower))
    emit(out, (INTERVAL, size, over_bass, wide(here.stress >= PULSE)) + ways)
    if was_upper and was_lower:
        direction = np.sign(upper - was_upper) * np.sign(lower - was_lower)
        emit(out, (SUCCESSION, abs(was_upper - was_lower) % 12, size, direction, over_bass * (v == 0)))
    if min(music[t, v], music[t, u]) >= ONSET:
        emit(out, (TOGETHER,) + _in_step(music, t, v, u, HORIZON * here.pulse))
    for pitch, other, own in ((upper, was_lower, was_upper), (lower, was_upper, was_lower)):
        if here.key >= 0 and other and pitch != own and (pitch - other) % 12 in (1, 11):
            emit(out, (CROSS_RELATION, here.key // 12, (pitch - here.key) % 12, (other - here.key) % 12))
    earlier = pitch_at(music, t - here.pulse, v), pitch_at(music, t - here.pulse, u)
    if here.stress >= PULSE and is_perfect(upper - lower) and min(earlier) and earlier[0] != upper:
        emit(out, (ON_PULSES, size, wide((earlier[0] - earlier[1] - upper + lower) % 12 == 0), over_bass))


@leaf
def _in_step(music: np.ndarray, t: int, v: int, u: int, horizon: int) -> tuple[int, int]:
    """For how many notes two voices have had one rhythm, and for how many of those one interval."""
    together, parallel, size = 0, 0, scale_steps(pitch_at(music, t, v) - pitch_at(music, t, u))
    for then in range(t - 1, max(t - horizon, -1), -1):
        if (music[then, v] >= ONSET) != (music[then, u] >= ONSET) or together == 9:
            break
        if music[then, v] >= ONSET:
            parallel += parallel == together and scale_steps(wide(music[then, v]) - wide(music[then, u])) == size
            together += 1
    return (together + 1) // 2, min(parallel, 6)


@inner
def step_events(music: np.ndarray, scene: Scene, t: int, out: np.ndarray) -> None:
    here, (bass, _, chord) = scene.moments[t], chord_at(music, t)
    sounding, struck = 0, 0
    for cell in music[t]:
        sounding, struck = sounding + (cell > 0), struck + (cell >= ONSET)
    if struck or here.stress >= PULSE:
        emit(out, (STRIKES, here.stress, struck, sounding))
        emit(out, (CHORD, min(max(here.stress, 1), HALF_BAR), chord, min(sounding, 3)))
    if bass and here.stress >= PULSE:
        _progression(music, here, t, out)
        emit(out, (COPY, wide(scene.known[passage(music, t, 4 * here.pulse)])))
    if bass and here.stress >= HALF_BAR and t >= HORIZON * here.pulse:
        _phrase(music, here, t, out)


@inner
def _progression(music: np.ndarray, here: np.record, t: int, out: np.ndarray) -> None:
    """From pulse to pulse."""
    (bass, top, chord), (bass_1, top_1, chord_1) = chord_at(music, t), chord_at(music, t - here.pulse)
    (bass_2, top_2, _), strong = chord_at(music, t - 2 * here.pulse), wide(here.stress >= HALF_BAR)
    emit(out, (PROGRESSION, _figures(chord_1), scale_steps(bass - bass_1) % 7, _figures(chord)))
    emit(out, (BASS, clipped(scale_steps(bass_1 - bass_2), 5), clipped(scale_steps(bass - bass_1), 5), strong))
    emit(out, (TUNE, clipped(scale_steps(top_1 - top_2), 3), clipped(scale_steps(top - top_1), 3)))
    onsets = 0
    for then in range(max(t - here.pulse + 1, 0), t + 1):
        onsets = 2 * onsets + (music[then].max() >= ONSET)
    emit(out, (FLOW, here.pulse, onsets, clipped(round(2 * np.log2(here.pace * here.pulse)), 4)))
    if here.key >= 0:
        mode, degree, leading = here.key // 12, (bass - here.key) % 12, 0
        for v in range(music.shape[1]):
            leading += music[t, v] > 0 and (pitch_at(music, t, v) - here.key) % 12 == 11
        emit(out, (FUNCTION, mode, degree, chord))
        emit(out, (BASS_DEGREES, mode, (bass_1 - here.key) % 12, degree, strong))
        emit(out, (DOUBLING, leading))


@leaf
def _figures(chord: int) -> int:
    """As a figured bass names it: major and minor alike."""
    figures = 0
    for size in range(12):
        figures |= (chord >> size & 1) << scale_steps(size)
    return figures


@inner
def _phrase(music: np.ndarray, here: np.record, t: int, out: np.ndarray) -> None:
    """Over the last few bars: whether the harmony gets anywhere, and how the voices share the motion."""
    pulse, classes, basses, standing = here.pulse, 0, 0, 0
    for back in range(HORIZON // 2):
        bass = chord_at(music, t - back * pulse)[0]
        basses |= 1 << bass % 12
        standing |= (back % 2 == 0 and (bass - chord_at(music, t)[0]) % 12 == 0) << back
    for cell in music[t - HORIZON // 2 * pulse : t].ravel():
        classes |= (cell > 0) << cell % ONSET % 12
    emit(out, (STANDING, standing, _size(basses)))
    emit(out, (VARIETY, _size(classes)))
    for lag in (2 * pulse, 4 * pulse, here.bar if here.bar % (4 * pulse) else 8 * pulse):
        emit(out, (CIRCLING, lag // pulse, _repeated(music, t, min(lag, t // 2))))
    for v in range(music.shape[1]):
        _run_on(music, here, t, v, out)
    busiest, share = _busiest(music[t - 4 * pulse : t])
    emit(out, (ROLES, share, wide(busiest == _busiest(music[t - 8 * pulse : t - 4 * pulse])[0])))
    emit(out, (TEXTURE, (music[t] > 0).sum(), (music[t - 2 * pulse] > 0).sum(), wide(music[t, -1] > 0)))


@leaf
def _run_on(music: np.ndarray, here: np.record, t: int, v: int, out: np.ndarray) -> None:
    """How lively a voice has been, and for how long it has had one pattern, at the same pitch or in sequence."""
    struck, sounding, longest, moving = 0, 0, 0, 0
    for cell in music[t - HORIZON // 2 * here.pulse : t, v]:
        struck, sounding = struck + (cell >= ONSET), sounding + (cell > 0)
    if 4 * sounding > HORIZON * here.pulse:
        emit(
            out,
            (
                ACTIVITY,
                role_of(v, music.shape[1]),
                clipped(round(2 * np.log2((struck + 0.5) / sounding / here.pace)), 5),
            ),
        )
    for lag in (2 * here.pulse, here.bar, 2 * here.bar):
        shift, then, notes = pitch_at(music, t, v) - pitch_at(music, t - lag, v), t, 0
        while then >= max(lag, t - 4 * lag) and (music[then, v] > 0) == (music[then - lag, v] > 0):
            if music[then, v] and abs(wide(music[then, v]) - music[then - lag, v] - shift) > 1:
                break
            notes, then = notes + (music[then, v] >= ONSET), then - 1
        if notes > 3 and 2 * (t - then) // lag > longest:
            longest, moving = 2 * (t - then) // lag, wide(shift != 0)
    if longest > 1:
        emit(out, (RUN, longest, moving))


@leaf
def _size(classes: int) -> int:
    size = 0
    for bit in range(12):
        size += classes >> bit & 1
    return size


@leaf
def _repeated(music: np.ndarray, t: int, lag: int) -> int:
    """In fifths, the share of the last notes that were the very same `lag` steps before."""
    same, notes = 0, 1
    for then in range(t - lag + 1, t + 1):
        for v in range(music.shape[1]):
            if music[then, v] >= ONSET:
                same, notes = same + (music[then, v] == music[then - lag, v]), notes + 1
    return 5 * same // notes


@leaf
def _busiest(music: np.ndarray) -> tuple[int, int]:
    """The voice with most notes, and its share of them in sixths."""
    busiest, most, total = 0, 0, 1
    for v in range(music.shape[1]):
        notes = 0
        for cell in music[:, v]:
            notes += cell >= ONSET
        busiest, most, total = v if notes > most else busiest, max(most, notes), total + notes
    return busiest, 6 * most // total
