"""Building: reading a source's leaves in order, and placing their values in a growing tree."""
