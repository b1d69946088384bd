"""Tasks, and the episodes and beams that take their decisions."""
