"""Importing this lets Numba's kernels call the theory. It stands apart because Numba is slow to import."""

from inspect import getmembers, isfunction

from numba.extending import register_jitable

from fugue.theory import chords, intervals, keys, metre, voice_leading

for module in (chords, intervals, keys, metre, voice_leading):
    for _, function in getmembers(module, isfunction):
        if function.__module__ == module.__name__:
            register_jitable(error_model="numpy")(function)
