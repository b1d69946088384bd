"""Feature templates, with the ids that they are known to give each word and run of words."""

import numpy as np

cimport cython

from crsklearn.features._ngrams cimport LONGEST_NGRAM, NgramTable

from crsklearn.features._spellings import FORMS
from crsklearn.features._words import ANCHORS

LARGEST_OFFSET = 100


@cython.final
cdef class Templates:
    """Compiled from rows of `name, column, anchor, form, cut, offset, length`.

    A template gives every token one feature: the name, a colon, and `length` adjacent words joined
    by bars. `words` are those of column 0 whose memos last from call to call. An `original` with
    the same rows and an equal vocabulary saves indexing that again.
    """

    def __cinit__(
        self, rows, Vocabulary vocabulary not None, Vocabulary words not None,
        Templates original=None,
    ):
        self.prefixes, self.vocabulary, self.words = Names(), vocabulary, words
        streams, word_entries, self.tables = {}, {None: COMPLETE}, {}
        for name, column, anchor, form, cut, offset, length in rows:
            if not (0 <= length <= (1 if cut else LONGEST_NGRAM) and abs(offset) <= LARGEST_OFFSET):
                raise ValueError(f"the template {name!r} reads too far")
            prefix = f"{name}:" if length else f"{name}"
            self.prefixes.text.put_text(prefix)
            self.prefixes.close()
            anchor, form = ANCHORS.index(anchor), FORMS.index(form)
            key = (column, anchor, form, length) if length > 1 else (column, anchor, 0, 1)
            stream, entries = streams.setdefault(
                key, (len(streams), {} if length > 1 else word_entries)
            )
            entry = entries.setdefault(prefix, len(entries))
            self.templates.push_back(Template(stream, form, cut, offset, length, entry))
            self.reach = max(self.reach, abs(offset))
        for (column, anchor, form, length), (stream, entries) in streams.items():
            entry = word_entries.setdefault(stream, len(word_entries)) if length > 1 else -1
            self.streams.push_back(Stream(column, anchor, form, length, entry))
            if length > 1 and original is not None:
                self.tables[stream] = (<NgramTable?>original.tables[stream]).copy()
            elif length > 1:
                self.tables[stream] = NgramTable(length, entries)
        self.memo_size = len(word_entries)
        self.clear_memos()
        self.index_ngrams()

    cdef clear_memos(self):
        self.memos = np.full((len(self.words), self.memo_size), BLANK, np.int32)

    cdef index_ngrams(self):
        for table in self.tables.values():
            (<NgramTable>table).update(self.vocabulary)
