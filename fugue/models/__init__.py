"""The models. `base` has the interface, and `registry` finds a model by its name."""
