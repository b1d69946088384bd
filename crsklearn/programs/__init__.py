"""Users' own choose/reward programs."""
