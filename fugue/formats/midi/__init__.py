"""Standard MIDI files. The reader and the writer are imported apart, since only the writer needs pretty_midi."""
