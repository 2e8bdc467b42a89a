"""A player with the tools to rework its music, which every page that makes music shows."""
