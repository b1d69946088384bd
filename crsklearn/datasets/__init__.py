"""Readers for common file formats, and a dataset that needs no download."""

from crsklearn.datasets._conll import read_conll
from crsklearn.datasets._digit_codes import load_digit_codes

__all__ = ["load_digit_codes", "read_conll"]
