import pytest

from fugue.analysis.bass import Events
from fugue.lab import bach_prop
from fugue.lab.bach_prop import chorales_in_keys, recorded_study, run_study, score_network, training_sets
from fugue.models.bach_prop import NETWORKS, BachProp, Design, pretrained


@pytest.fixture(scope="module")
def chorales(shared):
    table, keys = shared / "corpus" / "Jsb16thSeparated.json", shared / "corpus" / "keys.csv"
    return chorales_in_keys(table, "train", keys), chorales_in_keys(table, "test", keys)


def test_the_papers_training_reaches_35_percent(chorales):
    sets, truths = training_sets(chorales[0]), [Events.of_setting(score) for score in chorales[1]]
    assert (len(sets["paper"]), len(sets["all"]), len(truths)) == (17, 105, 37)
    for name in NETWORKS:
        assert score_network(BachProp(Design(name)).fit(sets["paper"]), truths).accuracy >= 0.35


def test_the_record_is_true_of_the_shipped_weights(chorales):
    truths = [Events.of_setting(score) for score in chorales[1]]
    for design, training, likeliest, _ in recorded_study().results[::5]:
        assert score_network(pretrained(design, training), truths) == pytest.approx(likeliest, abs=0.01)


def test_a_study_has_every_design_and_a_curve_through_the_papers_lines(chorales, monkeypatch):
    monkeypatch.setattr(bach_prop, "SWEEPS", 20)
    monkeypatch.setattr(bach_prop, "PASSES", 0)
    study, networks = run_study(chorales[0][:16], chorales[1][:1])
    assert len(study.table()) == 2 * len(networks) == 48
    assert {471, 839} < {row["lines"] for row in study.curve_table()}
