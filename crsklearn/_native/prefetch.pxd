cdef extern from "crsklearn/_native/prefetch.h" namespace "crsklearn" nogil:
    void prefetch(const void* address)
