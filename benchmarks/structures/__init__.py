"""Graphs and dependency trees."""
