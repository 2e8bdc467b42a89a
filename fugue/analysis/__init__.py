"""What can be read off a score: viewpoints, faults, key and subjects."""
