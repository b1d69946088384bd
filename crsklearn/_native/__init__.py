"""Containers and processor helpers for the compiled modules."""
