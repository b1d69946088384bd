"""The operations that take a value out of a leaf."""
