"""Measurements of crsklearn beside its peers. See README.md in this folder."""
