"""Files, errors, compilation and threads: nothing here knows the game."""
