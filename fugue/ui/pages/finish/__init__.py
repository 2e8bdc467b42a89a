"""Finish: complete Contrapunctus XIV or any other fugue, or write a new one, to a plan that can be edited."""
