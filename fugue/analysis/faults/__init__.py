"""What a teacher would mark. `find_faults` reads a score by one of three sets of rules; the rest count on a grid."""

from fugue.analysis.faults.counts import (
    crossings,
    false_relations,
    leaping_dissonances,
    next_moves,
    parallels,
    unresolved_dissonances,
)
from fugue.analysis.faults.marking import Fault, find_faults
from fugue.analysis.faults.rules import RULE_SETS, RULES, Rules, choose_rules

__all__ = [
    "RULES",
    "RULE_SETS",
    "Fault",
    "Rules",
    "choose_rules",
    "crossings",
    "false_relations",
    "find_faults",
    "leaping_dissonances",
    "next_moves",
    "parallels",
    "unresolved_dissonances",
]
