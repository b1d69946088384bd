"""Relations between the spans of a text."""
