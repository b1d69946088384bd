"""Taggers and their baselines."""
