"""The Compose page, in Chromium."""

import psutil
import pytest

from fugue import formats
from tests.ui.driver import outline

CHARTS = "[...document.querySelectorAll('.js-plotly-plot .js-line')].map(line => line.getAttribute('d'))"
SIGNAL = "fugueStudio.level() > 0.02"
PLAYER = "compose"


def charts(tab, lines=5):
    tab.page.wait_for_function(f"{CHARTS}.length === {lines}")
    return tab.page.evaluate(CHARTS)


def badge(tab):
    return tab.page.locator(".fs-badge").inner_text()


def test_sliders_change_the_charts_while_the_music_plays_and_the_download_is_what_was_heard(open_tab):
    tab = open_tab("?model=ridge")
    tab.click("Play").page.wait_for_function(SIGNAL)
    for label in ("Power p", "Harmony", "Note length"):
        before, position = charts(tab), tab.player(PLAYER, "player.transport.position")
        assert all(old != new for old, new in zip(before, charts(tab.slide(label, 0.8)), strict=True))
        assert tab.player(PLAYER, f"player.transport.playing && player.transport.position > {position}")
    assert tab.page.locator(".barlayer").first.locator(".point").count() > 10
    for voice in ("Soprano", "Alto", "Tenor", "Bass"):
        tab.page.get_by_role("button", name=f"Mute {voice}").click()
    tab.page.wait_for_function("fugueStudio.level() < 0.002")
    tab.page.get_by_role("button", name="Solo Alto").click()
    tab.page.wait_for_function(SIGNAL)

    tab.slide("Tempo", 0.8)
    take, notes = formats.read(tab.download("MIDI"), "take.mid"), tab.notes(PLAYER)
    assert tab.heard(PLAYER) | outline(formats.load("contrapunctus-14")) == outline(take)
    tempo = tab.player(PLAYER, "60 / player.music.clock.seconds(1)")
    assert round(take.tempos[0].quarters_per_minute) == round(tempo) > 180

    settings_alone = tab.link.partition("&work=")[0]
    assert open_tab(settings_alone, stranger=True).notes(PLAYER) == notes
    assert tab.click("New take").notes(PLAYER) != notes
    assert tab.click("Reset").link.startswith("?model=ridge&work=")


def test_a_line_that_is_moved_at_once_lies_where_plotly_then_draws_it(open_tab):
    tab = open_tab("?model=dummy")
    charts(tab)
    tab.page.evaluate("""() => {
        window.drawn = [...document.querySelectorAll('.js-plotly-plot')].map(plot => {
            const line = plot.querySelector('.js-line'), shapes = [];
            const middle = () => line.getPointAtLength(line.getTotalLength() / 2);
            const note = () => shapes.push([line.getTotalLength(), middle().x, middle().y]);
            new MutationObserver(note).observe(line, { attributeFilter: ['d'] });
            return shapes;
        });
    }""")
    tab.click("New take").page.wait_for_function("drawn.filter(shapes => shapes.length > 1).length > 2")
    for shapes in filter(None, tab.page.evaluate("drawn")):
        assert shapes[0] == pytest.approx(shapes[-1], abs=1)


def test_the_bach_model_gives_a_quick_take_then_a_polished_one_and_the_last_slider_position_wins(open_tab):
    tab = open_tab("?bars=6")
    assert badge(tab) == "Polished"
    answers = "performance.getEntriesByType('resource').map(each => [each.name.split('/').pop(), each.responseStatus])"
    assert ["arrived", 204] in tab.page.evaluate(answers)  # Or else the first polish would wait in vain.
    tab.page.evaluate("""() => {
        window.badges = new Set();
        const badge = document.querySelector('.fs-badge');
        new MutationObserver(() => badges.add(badge.textContent)).observe(badge, { childList: true });
    }""")
    for share in (0.1, 0.9, 0.3, 1):
        tab.slide("Harmony", share, settle=False)
    tab.settle()
    assert "Quick take" in tab.page.evaluate("[...badges]")
    assert badge(tab) == "Polished"
    assert tab.notes(PLAYER) == open_tab("?bars=6&harmony=2").notes(PLAYER)


def test_a_long_take_streams_in_and_downloads_as_it_stands_and_can_be_stopped(open_tab):
    tab = open_tab("?bars=2")
    before = charts(tab)
    tab.slide("Length in bars", 1, settle=False)
    tab.page.wait_for_function(f"fugueStudio.players.get('{PLAYER}').music.notes.length > 200")
    tab.page.wait_for_function(f"before => String({CHARTS}) !== String(before)", arg=before)
    assert badge(tab) == "Writing…"
    so_far = tab.heard(PLAYER)
    assert len(outline(formats.read(tab.download("MIDI of new bars"), "take.mid"))) > len(so_far) / 2
    assert badge(tab.click("Stop")) == "Stopped"
    assert 242 < tab.player(PLAYER, "player.music.bars.at(-1).number") < 700
    stopped = tab.heard(PLAYER)
    assert stopped <= outline(formats.read(tab.download("MIDI"), "take.mid"))
    assert (tab.reload().heard(PLAYER), badge(tab)) == (stopped, "Stopped")


def test_a_long_take_stops_with_its_tab(open_tab, studio):
    tab, process = open_tab("?bars=1&polish=2"), psutil.Process(studio.process.pid)
    tab.slide("Length in bars", 1, settle=False).button("Stop").wait_for()
    tab.page.close()
    before = process.cpu_times().user
    while process.cpu_percent(0.5) > 2:
        assert process.cpu_times().user - before < 3


def test_the_score_colours_new_notes_and_follows_the_music_from_a_clicked_bar(open_tab):
    tab = open_tab("?model=dummy&piece=fugue-c-minor&from_bar=20&bars=12").click("Score")
    page = tab.page
    page.wait_for_selector("#bar31")
    colours = "notes => [...new Set(notes.map(note => getComputedStyle(note).fill))]"
    old, new = (set(page.locator(f"#bar{bar} g.note").evaluate_all(colours)) for bar in (17, 25))
    assert len(old) == 1 and new and not old & new
    page.locator("#bar17").click(force=True)
    page.wait_for_selector("#bar17 .fs-heard", state="attached")
    tab.player(PLAYER, "player.transport.seek(player.music.bar(30).start)")
    page.wait_for_function("document.querySelector('.fs-sheet').scrollTop > 200")
    page.get_by_label("Staves").first.select_option("keyboard")
    page.wait_for_function("document.querySelectorAll('#bar17 .staff').length === 2")
