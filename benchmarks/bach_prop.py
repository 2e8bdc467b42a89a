"""Train Bach-Prop's three networks afresh, and score them on the major chorales of `test`."""

from common import CORPUS, yardsticks

from fugue.analysis.bass import Events, compare_basses
from fugue.analysis.faults import find_faults
from fugue.compose.bass import add_bass
from fugue.formats import load
from fugue.lab.bach_prop import chorales_in_keys, score_network, training_sets
from fugue.models.bach_prop import NETWORKS, BachProp, Design, pretrained

TABLE, KEYS = CORPUS / "Jsb16thSeparated.json", CORPUS / "keys.csv"


def main():
    train, test = (chorales_in_keys(TABLE, subset, KEYS) for subset in ("train", "test"))
    seventeen, truths = training_sets(train)["paper"], [Events.of_setting(score) for score in test]
    print(f"Bach's bass note on {len(test)} chorales. Must, on the paper's events: 35%")
    print(f"{'':16}{'17 chorales':>14}{'all (shipped)':>16}{'all, from the bare melody':>28}")
    for name in NETWORKS:
        paper, shipped = BachProp(Design(name)).fit(seventeen), pretrained(Design(name))
        bare = compare_basses(test, [add_bass(score, shipped) for score in test]).accuracy
        few, many = (score_network(network, truths).accuracy for network in (paper, shipped))
        print(f"{name:16}{few:14.1%}{many:16.1%}{bare:28.1%}")
    fugue = load("contrapunctus-14")
    for job, run in {
        "Training, 5,000 sweeps": lambda: BachProp().fit(seventeen),
        f"A bass for {len(test[0].bars)} bars": lambda: add_bass(test[0], shipped),
        "The faults of Contrapunctus XIV": lambda: find_faults(fugue),
    }.items():
        print(f"{job}: {yardsticks(run):.2f} yardsticks")


if __name__ == "__main__":
    main()
