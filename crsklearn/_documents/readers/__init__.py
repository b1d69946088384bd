"""One reader for each format of source."""
