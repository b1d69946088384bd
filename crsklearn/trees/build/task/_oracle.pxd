cimport cython
from libc.stdint cimport int32_t, uint8_t

from crsklearn.trees.build.task._builder cimport Builder


# The aligned targets of a corpus, and what they say about each of a builder's options.
@cython.final
cdef class Oracle:
    cdef const int32_t[::1] first_items  # by document, and then their end
    cdef const int32_t[:, ::1] items  # a parent, a label and a text id, in document order
    cdef const int32_t[::1] first_applications  # by leaf, and then their end
    cdef const int32_t[:, ::1] applications  # an operation, and where its pieces start in `routes`
    cdef const int32_t[:, ::1] routes  # how many open elements to keep, and a range of `steps`
    cdef const int32_t[::1] steps
    cdef const uint8_t[::1] unlabelled  # by leaf: whether it may give more than is listed
    cdef int root

    # Set the builder's tree the target of a document.
    cdef int start(self, Builder builder, Py_ssize_t document) except -1 nogil
    cdef void costs(self, Builder builder, float* costs) noexcept nogil

    cdef int _next_application(self, Builder builder, int n_operations) noexcept nogil
    cdef bint _is_alike(self, Builder builder, int one, int other) noexcept nogil
    cdef const int32_t* _route(self, Builder builder) noexcept nogil
