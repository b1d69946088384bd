"""Readers and writers of common file formats, and datasets that need no download."""

from crsklearn._public import publish as _publish
from crsklearn.datasets._conll import read_conll, write_conll
from crsklearn.datasets._conllu import read_conllu, write_conllu
from crsklearn.datasets._digit_codes import load_digit_codes
from crsklearn.datasets._frames import from_frame, to_frame
from crsklearn.datasets._shop_pages import make_shop_pages
from crsklearn.datasets._span_labels import labels_to_spans, spans_to_labels
from crsklearn.datasets._spans import read_spans, write_spans

__all__ = [
    "from_frame",
    "labels_to_spans",
    "load_digit_codes",
    "make_shop_pages",
    "read_conll",
    "read_conllu",
    "read_spans",
    "spans_to_labels",
    "to_frame",
    "write_conll",
    "write_conllu",
    "write_spans",
]
_publish(globals())
