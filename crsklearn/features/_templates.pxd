cimport cython
from libc.stdint cimport int32_t

from crsklearn._native.vector cimport vector
from crsklearn.features._buffers cimport Names
from crsklearn.features._vocabulary cimport Vocabulary

# A word, or a run of words, gets the same id from a template wherever it stands, so it has a memo
# of those ids. A word's memo also has its number in each table of runs.
cdef enum:
    BLANK = -2  # an entry that has not been looked up
    COMPLETE = 0  # the entry of a word's memo that is blank as long as any other may be


cdef struct Template:
    int stream
    int form
    int cut  # keeps the first `cut` characters, the last `-cut`, or with 0 all
    int offset  # from the token to the first word
    int length
    int entry  # in a memo


cdef struct Stream:
    # The memos along a sequence that some templates share: of words, or of runs in one form.
    int column
    int anchor
    int form
    int length
    int entry  # for runs: where a word's memo has its number


@cython.final
cdef class Templates:
    cdef Names prefixes
    cdef vector[Template] templates
    cdef vector[Stream] streams
    cdef dict tables  # by stream of runs
    cdef int reach  # how far templates read beyond a sequence's ends
    cdef Vocabulary vocabulary, words
    cdef int memo_size  # of a word
    # A row for each of `words`. It never moves, and threads can only write the same values to it.
    cdef int32_t[:, ::1] memos

    cdef clear_memos(self)
    cdef index_ngrams(self)
