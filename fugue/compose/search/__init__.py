"""How the Bach model fills a canvas: it proposes, rules of counterpoint dispose, and the best versions go on."""

from fugue.compose.search.particles import best_guess, search

__all__ = ["best_guess", "search"]
