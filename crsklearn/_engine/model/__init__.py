"""Linear weights: how they are stored, scored, learned and edited."""
