cimport cython

from crsklearn._documents.source cimport Source
from crsklearn._native.vector cimport vector
from crsklearn.trees.select._nodes cimport NodeNames

# The forms of a candidate. It may have several at once.
cpdef enum:
    LEAF = 1
    LINE = 2
    BLOCK = 4
    ELEMENT = 8
    PIECE = 16  # of a leaf
    RUN = 32  # of lines


# The kinds of candidate among a page's texts, a bit each. Times LINKED, they lie wholly in links.
cpdef enum:
    PART_OF_LINE = 1
    ONE_LINE = 2
    SEVERAL_LINES = 4
    LINKED = 8
    EVERY_KIND = 63
    # These give further candidates, of any of those kinds.
    WITH_PIECES = 64  # for fields of one value, which also need the heading and spellings
    WITH_RUNS = 128
    WITH_LONG_ELEMENTS = 256
    # These leave out the members of large groups, such as menus, unless a list may take them.
    WITHOUT_CROWDED_LINKS = 512  # that follow another link, and so have no caption
    WITHOUT_CROWDED_ATTRIBUTES = 1024  # and data
    WITHOUT_LATE_MEMBERS = 2048  # of a huge group of any kind, bar its last few


cdef struct Span:
    int start  # among the page's `parts`. An attribute has none, so it ends where it starts.
    int end
    int form
    int kind
    int crowd  # those of the flags for large groups that would leave it out
    int leaf  # its first
    int leaf_kind  # numbers that leaf's kind
    int first_text  # among the page's `texts`, or -1 if it has none
    int inner  # the smallest element that holds it
    int outer  # the largest element that holds nothing else, or else the one that it lies in
    int n_linked  # how many of its characters are in links


# A text of the page.
cdef struct Text:
    int leaf
    int part
    int node
    int length
    int opens  # the forms of which it starts a new one: LINE and BLOCK, or 0
    bint is_linked


@cython.final
cdef class CandidateTexts:
    cdef readonly Source source  # a leaf for each candidate, in the smallest element that holds it
    cdef vector[Span] spans  # by candidate
    cdef NodeNames named
    cdef list parts  # the page's texts, and the lines of its data
    cdef vector[Text] texts
    cdef set title_words
    cdef int heading  # the part that is most like the title, or -1
    cdef dict contexts  # by piece: what its leaf has before and after it

    # While it is being read
    cdef Source page
    cdef int kinds

    cdef str text_before(self, int candidate)
    cdef str text_after(self, int candidate)
    cdef int find_texts(self) except -1
    cdef int find_heading(self) except -2
    cdef int find_spans(self, extra_leaves, vector[Span]& found) except -1
    cdef int measure(self, Span* span) except -1
    cdef int add_span(self, Span span) except -1
    cdef int add(self, str kind, str text, str raw, Span span) except -1
    cdef int add_pieces(self, str kind, str text, Span span) except -1


cdef inline int level_of(Span span) noexcept:
    """A line that is only a part of its element is another thing than a part of a line."""
    cdef int level = ELEMENT if span.form & ELEMENT else span.form & LINE or span.form & BLOCK
    return level | span.form & (PIECE | RUN)
