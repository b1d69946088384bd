# cython: boundscheck=False
"""Which stretches of a page's texts belong together: as a line, a block, an element or a run."""

cimport cython
from libc.stdint cimport int32_t
from libcpp.algorithm cimport sort

from crsklearn._engine.model.keys cimport Key, KeyTable
from crsklearn.trees.select._candidates cimport (
    BLOCK, ELEMENT, LEAF, LINE, RUN, WITH_LONG_ELEMENTS, WITH_RUNS
)

cdef enum:
    # An element is a candidate only up to this size, so that all together are linear in the page's.
    MOST_TEXTS = 24
    MOST_CHARACTERS = 2000
    MOST_LONG_LEVELS = 6  # for the same reason, a long element holds at most so many levels of such
    MOST_LINES_OF_RUN = 6
    LONGEST_RUN = 200


# The texts within a node.
cdef struct Content:
    int first
    int end
    int length
    int n_long  # how many levels of long elements it holds


cdef int find_stretches(
    Source page, vector[Text]& texts, int kinds, vector[Stretch]& found
) except -1:
    """List each once, in the page's order and before those within it."""
    cdef StretchFinder finder = StretchFinder()
    cdef int text
    finder.page, finder.texts, finder.n_texts = page, texts.data(), texts.size()
    for text in range(finder.n_texts):
        finder.found.push_back(Stretch(text, text + 1, LEAF, texts[text].node, texts[text].node))
    finder.add_parted(LINE)
    finder.add_parted(BLOCK)
    finder.add_elements(MOST_LONG_LEVELS if kinds & WITH_LONG_ELEMENTS else 0)
    if kinds & WITH_RUNS:
        finder.add_runs()
    found.swap(finder.found)
    sort(found.begin(), found.end(), comes_first)
    return 0


@cython.final
cdef class StretchFinder:
    cdef Source page
    cdef const Text* texts
    cdef int n_texts
    cdef vector[Stretch] found  # each single text, and then the longer ones
    cdef KeyTable longer

    def __cinit__(self):
        self.longer = KeyTable()

    cdef Stretch* find(self, int first, int end) noexcept:
        cdef Key key = Key(0, first, end, 0)
        cdef int32_t number
        if end == first + 1:
            return &self.found[first]
        self.longer.find_all(&key, 1, &number)
        if number < 0:
            return NULL
        return &self.found[self.n_texts + number]

    cdef int add(self, int first, int end, int form, int node=-1) except -1:
        cdef Key key = Key(0, first, end, 0)
        if node < 0:
            node = self.page.common_ancestor(self.texts[first].node, self.texts[end - 1].node)
        self.longer.insert(&key)
        self.found.push_back(Stretch(first, end, form, node, node))
        return 0

    cdef int add_parted(self, int form) except -1:
        cdef int end, first = 0
        cdef Stretch* known
        for end in range(1, self.n_texts + 1):
            if end == self.n_texts or self.texts[end].opens & form:
                if known := self.find(first, end):
                    known.form |= form
                else:
                    self.add(first, end, form)
                first = end
        return 0

    cdef int add_elements(self, int most_long) except -1:
        cdef vector[Content] contents
        cdef Content* own
        cdef Content* above
        cdef Stretch* known
        cdef int text, node
        contents.resize(len(self.page.tags), Content(self.n_texts, 0, 0, 0))
        for text in range(self.n_texts):
            own = &contents[self.texts[text].node]
            own.first, own.end = min(own.first, text), text + 1
            own.length += self.texts[text].length
        for node in range(contents.size() - 1, 0, -1):
            own, above = &contents[node], &contents[<int>self.page.parents[node]]
            if own.end == 0:
                continue
            if known := self.find(own.first, own.end):
                known.form, known.outer = known.form | ELEMENT, node
            elif own.end - own.first <= MOST_TEXTS and own.length <= MOST_CHARACTERS:
                self.add(own.first, own.end, ELEMENT, node)
            elif own.n_long < most_long:
                self.add(own.first, own.end, ELEMENT, node)
                own.n_long += 1
            above.first, above.end = min(above.first, own.first), max(above.end, own.end)
            above.length, above.n_long = above.length + own.length, max(above.n_long, own.n_long)
        return 0

    cdef int add_runs(self) except -1:
        """Add the runs of a few short lines, such as an address."""
        cdef int first, end, length, n_lines
        for first in range(self.n_texts):
            end, length, n_lines = first, 0, 0
            while (first == 0 or self.texts[first].opens) and end < self.n_texts:
                end, length = end + 1, length + self.texts[end].length
                if length > LONGEST_RUN or n_lines == MOST_LINES_OF_RUN:
                    break
                if end == self.n_texts or self.texts[end].opens:
                    n_lines += 1
                    if n_lines > 1 and not self.find(first, end):
                        self.add(first, end, RUN)
        return 0


cdef bint comes_first(const Stretch& one, const Stretch& other) noexcept nogil:
    return one.first < other.first or (one.first == other.first and one.end > other.end)
