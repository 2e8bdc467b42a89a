from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fugue.compose.settings import SLIDERS, Mode, Settings
from fugue.project import Choices, Kind, Project
from fugue.project.starting import blank, built_in
from fugue.ui import links

SETTINGS = st.builds(
    Settings,
    model=st.sampled_from(["bach", "ridge", "esn"]),
    seed=st.integers(0, links.MAX_SEED),
    mode=st.sampled_from(get_args(Mode)),
    hyperparameters=st.lists(st.tuples(st.sampled_from(["units", "leak"]), st.floats(0, 1e4)), max_size=2).map(tuple),
    **{name: st.floats(slider.low, slider.high) for name, slider in SLIDERS.items()},
)


@given(SETTINGS, st.integers(1, 500))
def test_a_link_gives_back_the_settings(settings, bars):
    choices = Choices(bars=bars, cadence=True, models=("bach", "esn"))
    project = built_in("piece", "fugue-c-minor").adjusted(settings=settings, choices=choices)
    query = links.write(project)
    assert links.read(query, links.begin("compose", query)) == project


@pytest.mark.parametrize(
    "project",
    [
        *map(blank, get_args(Kind)),
        built_in("unfinished", "fugue-d-minor").choosing(ritardando=False),
        built_in("chorale", "chorale-g-major").choosing(given=3, version="Setting 2"),
    ],
    ids=lambda project: project.kind,
)
def test_a_link_gives_back_any_draft(project):
    query = links.write(project)
    assert links.read(query, links.begin(project.page, query)) == project


def test_the_defaults_make_an_empty_link():
    assert links.write(blank("piece")) == links.write(blank("xiv")) == links.write_view(links.View()) == {}


@pytest.mark.parametrize(
    "query",
    [
        {"power": "99"},
        {"harmony": "nan"},
        {"seed": "-1"},
        {"seed": "x"},
        {"mode": "?"},
        {"hyperparameters": "a"},
        {"z": "1"},
        {"given": "9"},
        {"version": "x"},
    ],
)
def test_what_makes_no_sense_is_ignored_and_the_rest_is_kept(query):
    assert links.read(query | {"melody": "2"}, Project()) == Project(settings=Settings(melody=2))
