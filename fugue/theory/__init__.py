"""Music theory, written once.

Pitches are MIDI numbers, and 0 is a rest. A set of pitch classes is twelve bits. A key is numbered tonic + 12 * minor.
Functions of numbers have no branches, so that they take NumPy arrays too. Importing `jitable` lets kernels call them.
"""
