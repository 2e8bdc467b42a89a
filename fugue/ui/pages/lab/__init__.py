"""Lab: why the models differ."""
