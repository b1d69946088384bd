cimport cython
from libc.stdint cimport int32_t, uint32_t

from crsklearn._native.vector cimport vector

cdef enum:
    ABSENT = -1  # the id in a free slot


# Open addressing with linear probing, in a power of two of slots that are under half full.
#
# A slot's first word is its tag: 0 if it is free, and otherwise its key's hash in the bits outside
# `mask`. The table knows no keys, so its user compares them where `find` stops. It has two forms:
#
# - With one word to a slot, a tag also holds an id plus one, and the user keeps the keys by id.
#   Models store such tables, so this layout is part of the stored format.
# - With more words, a tag is the whole hash, which must not be 0, and the key and its values
#   follow it. A lookup then costs one cache miss instead of several.
@cython.final
cdef class HashTable:
    cdef uint32_t* slots
    cdef size_t mask  # the number of slots, less one
    cdef size_t stride  # the words to a slot
    cdef vector[uint32_t] _memory
    cdef object _stored  # the array that `slots` points into, as long as `_memory` is empty

    # Empty the table, with room for so many entries. A failure changes nothing.
    cdef int reset(self, size_t n_entries) except -1 nogil
    # Make room in a table of the second form, and keep its entries.
    cdef int grow(self, size_t n_entries) except -1
    cdef HashTable copy(self)

    cdef inline bint has_room(self, size_t n_entries) noexcept nogil:
        return 2 * n_entries < self.mask and not self._memory.empty()

    cdef inline uint32_t* slot(self, size_t at) noexcept nogil:
        return self.slots + (at & self.mask) * self.stride

    cdef inline size_t find(self, uint32_t hash, size_t at) noexcept nogil:
        """Find the first slot from `at` that is free or agrees with `hash`. Start at the hash."""
        # One test for both, since whether a key is there is less predictable than a collision.
        while ((self.slot(at)[0] ^ hash) > self.mask) & (self.slot(at)[0] != 0):
            at += 1
        return at

    cdef inline size_t find_free(self, uint32_t hash) noexcept nogil:
        cdef size_t at = hash
        while self.slot(at)[0]:
            at += 1
        return at

    cdef inline int32_t id_at(self, size_t at) noexcept nogil:
        return <int32_t>(self.slot(at)[0] & self.mask) - 1

    cdef inline void put_id(self, size_t at, uint32_t hash, int32_t id) noexcept nogil:
        self.slot(at)[0] = (hash & ~self.mask) | (<uint32_t>id + 1)
