"""How the Bach model fills a canvas: it proposes, the critic weighs, the rules bar, and the best versions go on."""

from fugue.compose.search.particles import Search, search

__all__ = ["Search", "search"]
