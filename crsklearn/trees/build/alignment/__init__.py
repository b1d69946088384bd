"""Tracing each value of the examples to its source."""
