cdef extern from "../_engine/prefetch.h" namespace "crsklearn" nogil:
    void prefetch(const void* address)
