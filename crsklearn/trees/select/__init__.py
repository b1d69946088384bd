"""Selecting: choosing each field's value among all the candidates of a page."""
