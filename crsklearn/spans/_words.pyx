"""Sequences of words as numbers, which code can compare without the GIL."""

cimport cython


@cython.final
cdef class Words:
    def __init__(self, sequences):
        self.distinct = {"": NO_WORD}
        self.offsets.push_back(0)
        for words in sequences:
            for word in <list?>words:
                if (code := self.distinct.get(word)) is None:
                    code = self.distinct[word] = len(self.distinct)
                self.codes.push_back(code)
            self.offsets.push_back(self.codes.size())
