cdef extern from "prefetch.h" namespace "crsklearn" nogil:
    void prefetch(const void* address)
