from libcpp.vector cimport vector


cdef extern from "kernels.h" namespace "crsklearn" nogil:
    void prefetch(const void* address)
    void add_rows(
        const float** rows,
        const float* factors,
        int n_rows,
        int width,
        const vector[int]* wanted,
        float* out,
    )
