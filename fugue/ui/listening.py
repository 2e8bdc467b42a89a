"""What the player fetches in order to sound: a performance, each key's tone, and the place. See static/speakers.js."""

from collections.abc import Callable
from functools import cache, lru_cache, wraps

import numpy as np
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from fugue.errors import FugueError
from fugue.score import rough_times
from fugue.sound.acoustics import echo
from fugue.sound.instruments import Touch, tone
from fugue.sound.mixing import limited
from fugue.sound.performance import perform
from fugue.sound.playing import ACOUSTICS, CHOICES, HIGHEST_PITCH, LOWEST_PITCH, SOUNDS, Playing
from fugue.sound.tuning import TEMPERAMENTS, cents
from fugue.ui import offers

Endpoint = Callable[[Request], Response]
HEADROOM = 4  # The limiter's curve covers samples of up to this size.
ON_OFFER = {
    "usual": {name: getattr(Playing(), name) for name in CHOICES},
    "sound": {name: sound.label for name, sound in SOUNDS.items()},
    "temperament": {name: temperament.label for name, temperament in TEMPERAMENTS.items()},
    "acoustic": {"": "Usual acoustic"} | {name: name.capitalize() for name in ACOUSTICS},
    "pitch": (LOWEST_PITCH, HIGHEST_PITCH),
}


def _refusing(serve: Endpoint) -> Endpoint:
    @wraps(serve)
    def answer(request: Request) -> Response:
        try:
            return serve(request)
        except (KeyError, ValueError) as error:
            return JSONResponse({"error": str(error)}, 400)

    return answer


@_refusing
def serve_performance(request: Request) -> Response:
    """The strokes of the notes that sound between `start` and `end`, which are in quarter notes."""
    score, query = offers.offered_score(request), request.query_params
    if score is None:
        return JSONResponse(offers.GONE, 404)
    playing = Playing.parse(query)
    strokes, clock, pans = perform(score, playing, is_sight_read="sight_read" in query)
    start, end = clock.at([float(query["start"]), float(query["end"])]).tolist()
    times = [rough_times(notes)[0] for notes in score.voices]
    shown = sorted((each for each in strokes if each.end > start and each.start < end), key=lambda each: each.start)
    return JSONResponse(
        {
            "strokes": [(s.voice, times[s.voice][s.note], s.start, s.end, s.gain, *s.touch) for s in shown],
            "clock": clock.points,
            "pans": pans,
            "place": playing.place,
            "cents": [cents(key, playing.temperament, playing.pitch) for key in range(12)],
        }
    )


@_refusing
def serve_tone(request: Request) -> Response:
    query = request.query_params
    if not 0 <= (key := int(query["key"])) < 128:
        raise FugueError(f"there is no key {key}")
    touch = Touch(key, query.get("pedal") == "true", query.get("solo") == "true")
    return Response(_packed_tone(Playing.parse(query), touch))


@_refusing
def serve_place(request: Request) -> Response:
    return Response(_packed_place(Playing.parse(request.query_params).place))


@lru_cache(maxsize=96)
def _packed_tone(playing: Playing, touch: Touch) -> bytes:
    """Three float32: how many samples it has, its loop and its damping. Then, as int16, those and the release's."""
    samples, loop, damping, release = tone(playing, touch)
    sound = np.round(np.concatenate([samples, release]) * 2**15)
    return np.array([len(samples), loop, damping], "<f4").tobytes() + sound.astype("<i2").tobytes()


@cache
def _packed_place(acoustic: str) -> bytes:
    """In float32: the limiter's headroom, the length of its curve, that curve, and the echo at each ear."""
    curve = limited(np.linspace(-HEADROOM, HEADROOM, 2001))
    return np.concatenate([[HEADROOM, len(curve)], curve, *echo(acoustic)]).astype("<f4").tobytes()
