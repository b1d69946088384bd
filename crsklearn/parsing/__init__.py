"""Dependency parsing."""

from crsklearn.parsing._parser import DependencyParser

__all__ = ["DependencyParser"]
