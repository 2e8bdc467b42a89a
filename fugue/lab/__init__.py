"""Evaluating, searching and training models."""
