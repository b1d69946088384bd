cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from crsklearn._engine.decoding.rows cimport Rows
from crsklearn._native.hash_table cimport HashTable
from crsklearn._native.vector cimport vector
from crsklearn.features._named cimport NamedReader, TokenRow


# A slot of the cache's table.
cdef struct Entry:
    uint32_t hash  # 0 if it is free
    int32_t id
    uint64_t fingerprint


@cython.final
cdef class NameCache:
    cdef NamedReader reader
    cdef HashTable table
    cdef size_t n_used
    cdef vector[uint64_t] fingerprints  # of the names being read, like the next
    cdef vector[int32_t] ids

    # As `NamedReader.read_alone`.
    cdef int read(self, features, TokenRow* row) except -1

    cdef bint take_fingerprints(self, list names) except -1
    cdef int learn(self, list names) except -1
    cdef inline Entry* find(self, uint64_t fingerprint) noexcept


# What it returns lasts until its next call.
@cython.final
cdef class FeatureReader:
    cdef NameCache cache
    cdef bytearray counts
    cdef vector[int32_t] kept_ids
    cdef vector[float] kept_values

    # Return those that are known, or raise an `InputError`.
    cdef TokenRow read(self, features) except *
    # Return those that survive the open row's dropout. `is_new` counts them as an occurrence.
    cdef TokenRow drop_some(self, TokenRow found, Rows rows, bint is_new) except *

    cdef int64_t* count(self, TokenRow found, bint is_new) except NULL
