"""Choosing the values of a flat record among all runs of a page, on whatever site."""
