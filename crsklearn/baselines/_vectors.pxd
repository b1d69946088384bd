from libc.stdint cimport int64_t

cdef extern from "crsklearn/baselines/vectors.h" namespace "crsklearn" nogil:
    void add_multiple(double factor, const double* term, size_t size, double* out)
    void add_combination(
        const double* cells,
        const int64_t* starts,
        const double* factors,
        size_t stride,
        size_t n_rows,
        size_t width,
        double* out,
    )
    void add_to_rows(
        double* cells,
        const int64_t* starts,
        const double* factors,
        size_t n_rows,
        size_t width,
        const double* term,
    )
    void keep_larger(double shift, const double* term, size_t size, double* out)
    double dot(const double* a, const double* b, size_t size)
