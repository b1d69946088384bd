"""From markup to the leaves of a source."""
