"""The tables of the thesis that the methods come from."""
