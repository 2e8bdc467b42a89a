"""The parts of the Harmonise page."""
