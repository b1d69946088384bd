"""Targets' values, and the operations that take them out of a leaf."""
