"""Fugue Studio: continue, harmonise, rewrite and finish music in the manner of Bach."""
