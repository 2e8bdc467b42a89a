"""The parts of `compose.harmonise`: the tune and its words, the harmony asked for, the plain style, and mending."""
