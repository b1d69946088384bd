from libc.stdint cimport int32_t


# A row of `EncodedPage.options`.
cdef struct Option:
    int32_t candidate
    int32_t rule
    int32_t first_piece
    int32_t n_pieces
    int32_t value  # the same for equal results
    int32_t length  # of its first piece
    int32_t n_votes  # how many of the field's options have its value
