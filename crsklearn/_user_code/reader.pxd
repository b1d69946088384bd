cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from crsklearn._engine.rows cimport Rows
from crsklearn._vector cimport vector
from crsklearn.features._named cimport NamedReader, TokenRow


cdef struct Entry:
    uint64_t fingerprint  # 0 in a free entry
    int32_t id


@cython.final
cdef class NameMemo:
    cdef NamedReader reader
    cdef vector[Entry] entries  # open addressing: a power of two of them, at most half in use
    cdef size_t n_used
    cdef vector[uint64_t] fingerprints
    cdef vector[int32_t] ids

    # As `NamedReader.read_alone`.
    cdef int read(self, features, TokenRow* row) except -1

    cdef bint take_fingerprints(self, list names) except -1
    cdef int learn(self, list names) except -1
    cdef Entry* find(self, uint64_t fingerprint) noexcept


# What it returns lasts until its next call.
@cython.final
cdef class FeatureReader:
    cdef NameMemo memo
    cdef bytearray counts
    cdef vector[int32_t] kept_ids
    cdef vector[float] kept_values

    # Return those that are known, or raise an `InputError`.
    cdef TokenRow read(self, features) except *
    # Return those that survive the open row's dropout. `is_new` counts them as an occurrence.
    cdef TokenRow drop_some(self, TokenRow found, Rows rows, bint is_new) except *

    cdef int64_t* count(self, TokenRow found, bint is_new) except NULL
