"""The input features of a source's leaves."""
