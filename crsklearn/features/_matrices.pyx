# cython: boundscheck=False, wraparound=False
"""Work on matrices of tokens that would take NumPy several passes, or keep threads waiting."""

import numpy as np

from cpython.buffer cimport (
    PyBUF_RECORDS_RO, PyBuffer_IsContiguous, PyBuffer_Release, PyObject_GetBuffer
)
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy, strcmp

from crsklearn._native.vector cimport vector
from crsklearn.features._buffers cimport Buffer


def count_ids(const int32_t[::1] indices not None, Py_ssize_t n_ids):
    """Like `np.bincount`, which would first copy the indices into a wider type."""
    counts = np.zeros(n_ids, np.int64)
    cdef int64_t[::1] table = counts
    cdef Py_ssize_t i
    with nogil:
        for i in range(indices.shape[0]):
            if not 0 <= indices[i] < n_ids:
                raise IndexError(indices[i])
            table[indices[i]] += 1
    return counts


def renumber_rows(
    const int64_t[::1] indptr, const int32_t[::1] indices, const int32_t[::1] ids not None
):
    """The indptr and indices of sparse rows with `i` as `ids[i]`, less the negative ones."""
    cdef Buffer bounds = Buffer(), kept = Buffer()
    cdef int32_t* out = <int32_t*>kept.extend(indices.shape[0] * sizeof(int32_t))
    cdef int64_t* ends = <int64_t*>bounds.extend(indptr.shape[0] * sizeof(int64_t))
    cdef Py_ssize_t row, i = 0, n_kept = 0
    cdef int32_t id
    with nogil:
        for row in range(indptr.shape[0]):
            while i < min(indptr[row], indices.shape[0]):
                if not 0 <= indices[i] < ids.shape[0]:
                    raise IndexError("a feature id is out of range")
                out[n_kept] = id = ids[indices[i]]
                n_kept += id >= 0
                i += 1
            ends[row] = n_kept
    kept.size = n_kept * sizeof(int32_t)
    return bounds.release(np.int64), kept.release(np.int32)


def stack_alike(list arrays not None):
    """Return the offsets and rows of C-ordered 2-D arrays of one type and width, or else None.

    NumPy would drop the GIL for each array, and threads then spend their time handing it over.
    """
    cdef vector[Py_buffer] views
    cdef int64_t[::1] offsets = np.zeros(len(arrays) + 1, np.int64)
    cdef size_t index, n_held = 0
    if not arrays:
        return None
    views.resize(len(arrays))
    try:
        for index in range(views.size()):
            PyObject_GetBuffer(arrays[index], &views[index], PyBUF_RECORDS_RO)
            n_held += 1
            if not is_like(&views[index], &views[0]):
                return None
            offsets[index + 1] = offsets[index] + views[index].shape[0]
        matrix = np.empty((offsets[n_held], views[0].shape[1]), views[0].format.decode())
        copy_all(views, matrix.reshape(-1).view(np.uint8))
        return offsets.base, matrix
    finally:
        for index in range(n_held):
            PyBuffer_Release(&views[index])


cdef bint is_like(Py_buffer* view, const Py_buffer* first) noexcept:
    return (
        view.ndim == 2
        and view.shape[1] == first.shape[1]
        and view.format[0] in b"?bBhHiIlLqQefd"
        and strcmp(view.format, first.format) == 0
        and PyBuffer_IsContiguous(view, b"C")
    )


cdef int copy_all(const vector[Py_buffer]& views, unsigned char[::1] out) except -1:
    cdef size_t index, written = 0
    with nogil:
        for index in range(views.size()):
            if views[index].len:
                memcpy(&out[written], views[index].buf, views[index].len)
                written += views[index].len
    return 0
