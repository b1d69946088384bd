"""Sequence taggers: the tasks of labelling tokens in one order or another."""
