"""Agreement between two sets of scores, and repeated draws for any scorer."""
