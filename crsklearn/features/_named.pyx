"""Reads tokens given as feature dicts or as lists of feature names."""

from collections.abc import Mapping

import numpy as np

cimport cython
from cpython.dict cimport PyDict_Next
from cpython.exc cimport PyErr_CheckSignals
from cpython.float cimport PyFloat_AS_DOUBLE
from cpython.list cimport PyList_GET_ITEM
from cpython.object cimport PyObject
from libc.float cimport FLT_MAX
from libc.math cimport fabs
from libc.stdint cimport int64_t
from libc.string cimport memset

from crsklearn._native.hash_table cimport ABSENT
from crsklearn._native.prefetch cimport prefetch
from crsklearn.features._buffers cimport Ascii, Pair, ascii_of, decode, is_ascii

from crsklearn._input.ragged import is_missing
from crsklearn.features._checks import InputError, as_float32, holds_names, not_a_token

cdef extern from "Python.h":
    ctypedef struct PyDictObject:
        void* ma_keys


cdef struct Value:
    # Of the pending name at `position`. Those that have none are 1.
    Py_ssize_t position
    float value


cdef enum:
    MOST_PAIRS = 64  # adjacent items of ASCII text that are copied together
    # Reading and looking up take turns. Long turns let the processor prefetch for each.
    MOST_PENDING = 4096
    # Strings made in a row tend to lie in a row, so those of later tokens are about this far on.
    STRINGS_AHEAD = 2048

cdef Ascii NO_VALUE = Ascii(NULL, -1)
cdef int MAX_DEPTH = 32
cdef tuple NUMBERS = (int, float, np.bool_, np.integer, np.floating)


@cython.final
cdef class DenseBlock:
    """The rows of one dense block, with zeros for the tokens that lack it."""

    cdef Buffer rows
    cdef Py_ssize_t width

    def __cinit__(self, Py_ssize_t width):
        self.rows = Buffer()
        self.width = width

    cdef float* reach(self, Py_ssize_t token) except NULL:
        """Pad the block so that `token` is its last row, and return that row."""
        cdef Py_ssize_t row_size = self.width * sizeof(float)
        cdef Py_ssize_t missing = (token + 1) * row_size - self.rows.size
        memset(self.rows.extend(missing), 0, missing)
        return <float*>self.rows.data + token * self.width


@cython.final
cdef class NamedReader:
    """Turns sequences of named features into CSR rows. It serves one call, in one thread.

    `widths` maps the keys of known dense blocks to their widths. With `keeps_zeros`, a feature
    that is 0 or False has an entry too.
    """

    def __cinit__(
        self,
        Vocabulary vocabulary not None,
        dict widths not None,
        *,
        bint grow,
        bint keeps_zeros=False,
    ):
        self.keeps_zeros = keeps_zeros
        self.vocabulary = vocabulary
        self.grow = grow
        self.widths = widths
        self.offsets, self.indptr = Buffer(), Buffer()
        self.indices, self.values = Buffer(), Buffer()
        self.blocks, self.column_ids = {}, {}
        self.pending = Names()
        self.pending_values, self.pending_ends, self.pending_ids = Buffer(), Buffer(), Buffer()
        self.path = Buffer()
        self.offsets.put_int64(0)
        self.indptr.put_int64(0)

    def read(self, list tokens not None):
        """Add a sequence. An `InputError` says which token is at fault."""
        cdef Py_ssize_t first = self.n_tokens
        for token in tokens:
            prefetch_dicts(tokens, self.n_tokens - first)
            try:
                self.read_token(token)
            except InputError as error:
                error.token = self.n_tokens - first
                raise
            self.n_tokens += 1
            self.pending_ends.put_int64(self.pending.count)
            if self.pending.count >= MOST_PENDING or self.n_tokens % MOST_PENDING == 0:
                PyErr_CheckSignals()
                self.flush()
        self.offsets.put_int64(self.n_tokens)

    def finish(self):
        """Return offsets, indptr, indices, values (None if all are 1) and the blocks by key."""
        cdef DenseBlock block
        self.flush()
        blocks = {}
        for key, block in self.blocks.items():
            block.reach(self.n_tokens - 1)
            blocks[key] = block.rows.release(np.float32).reshape(self.n_tokens, block.width)
        return (
            self.offsets.release(np.int64),
            self.indptr.release(np.int64),
            self.indices.release(np.int32),
            self.values.release(np.float32) if self.values.size else None,
            blocks,
        )

    cdef int read_alone(self, token, TokenRow* row) except -1:
        self.indptr.size = self.indices.size = self.values.size = 0
        self.read_token(token)
        self.pending_ends.put_int64(self.pending.count)
        self.flush()
        if self.blocks:
            self.spread_blocks()
        row.ids = <int32_t*>self.indices.data
        row.values = <float*>self.values.data if self.values.size else NULL
        row.size = self.indices.size // sizeof(int32_t)
        return 0

    cdef int spread_blocks(self) except -1:
        """Move a lone token's dense blocks in among its other features."""
        cdef DenseBlock block
        cdef const int32_t[::1] ids
        cdef const float* values
        cdef Py_ssize_t j
        for key, block in self.blocks.items():
            if key not in self.column_ids:
                names = column_names(key, block.width)
                self.column_ids[key] = self.vocabulary.ids(names, grow=self.grow)
                if self.grow:
                    self.widths[key] = block.width
            ids, values = self.column_ids[key], <float*>block.rows.data
            for j in range(min(block.width, ids.shape[0])):
                if ids[j] != ABSENT and values[j] != 0:
                    self.put_value(values[j])
                    self.indices.put_int32(ids[j])
        self.blocks.clear()
        return 0

    cdef int read_token(self, token) except -1:
        if type(token) is dict:
            return self.read_mapping(token, 0)
        if isinstance(token, (list, tuple, set, frozenset)) or holds_names(token):
            return self.read_names(token)
        if isinstance(token, Mapping):
            return self.read_mapping(token, 0)
        raise not_a_token(token)

    cdef int read_mapping(self, mapping, int depth) except -1:
        cdef Py_ssize_t position = 0
        cdef PyObject* key
        cdef PyObject* value
        cdef Pair[MOST_PAIRS] pairs
        cdef int n_pairs = 0
        cdef Buffer text = self.pending.text
        if type(mapping) is not dict:
            for name, item in mapping.items():
                self.read_item(name, item, depth)
            return 0
        while PyDict_Next(mapping, &position, &key, &value):
            prefetch(<char*>key + STRINGS_AHEAD)
            prefetch(<char*>value + STRINGS_AHEAD)
            if depth == 0 and is_ascii(key) and n_pairs < MOST_PAIRS:
                if is_ascii(value):
                    pairs[n_pairs] = Pair(ascii_of(key), ascii_of(value))
                    n_pairs += 1
                    continue
                if is_flag(value) and not self.keeps_zeros:
                    pairs[n_pairs] = Pair(ascii_of(key), NO_VALUE)
                    n_pairs += <object>value is not False
                    continue
            if n_pairs:
                self.pending.append_pairs(pairs, n_pairs)
                n_pairs = 0
            if depth == 0 and type(<object>key) is str and type(<object>value) is str:
                text.put_text(<object>key)
                text.put(b":", 1)
                text.put_text(<object>value)
                self.pending.close()
            else:
                # Own both: reading another value can run code that empties this dict.
                name, item = <object>key, <object>value
                self.read_item(name, item, depth)
        return self.pending.append_pairs(pairs, n_pairs)

    cdef int read_item(self, key, value, int depth) except -1:
        cdef Py_ssize_t outer = self.path.size
        if not put_name(self.path, key):
            raise InputError(TypeError, "feature keys must be strings", key=key)
        self.path.put(b":", 1)
        self.read_value(value, depth)
        self.path.size = outer
        return 0

    cdef int read_value(self, value, int depth) except -1:
        if isinstance(value, (str, bytes)):
            self.read_name(value)
        elif isinstance(value, (float, int)):
            self.read_number(value)
        elif value is None:
            pass
        elif isinstance(value, (list, tuple, set, frozenset)) or holds_names(value):
            self.read_names(value)
        elif isinstance(value, np.ndarray):
            self.read_block(value)
        elif isinstance(value, NUMBERS) and not isinstance(value, np.timedelta64):
            self.read_number(value)
        elif isinstance(value, Mapping):
            if depth == MAX_DEPTH:
                problem = f"the mapping is nested deeper than the limit of {MAX_DEPTH} levels"
                raise self.refuse(ValueError, f"{problem}, or contains itself")
            PyErr_CheckSignals()
            self.read_mapping(value, depth + 1)
        elif not is_missing(value):
            raise self.refuse(
                TypeError,
                f"a {type(value).__name__} is not a feature value. Use a string, a number, a list "
                "of strings, a mapping, a 1-D array or None",
            )
        return 0

    cdef int read_names(self, names) except -1:
        if isinstance(names, (set, frozenset)):
            # A set's own order differs between processes, and the model would with it.
            names = sorted(names, key=repr)
        if type(names) is list and self.path.size == 0:
            return self.read_list(<list>names)
        for name in names:
            self.read_name(name)
        return 0

    cdef int read_list(self, list names) except -1:
        cdef Pair[MOST_PAIRS] pairs
        cdef int n_pairs = 0
        cdef Py_ssize_t i
        cdef PyObject* name
        for i in range(len(names)):
            name = PyList_GET_ITEM(names, i)
            prefetch(<char*>name + STRINGS_AHEAD)
            if is_ascii(name) and n_pairs < MOST_PAIRS:
                pairs[n_pairs] = Pair(ascii_of(name), NO_VALUE)
                n_pairs += 1
            else:
                self.pending.append_pairs(pairs, n_pairs)
                n_pairs = 0
                self.read_name(<object>name)
        return self.pending.append_pairs(pairs, n_pairs)

    cdef int read_name(self, name) except -1:
        if self.path.size:
            self.pending.text.put(self.path.data, self.path.size)
        if put_name(self.pending.text, name):
            return self.pending.close()
        if isinstance(name, NUMBERS):
            raise self.refuse(
                TypeError,
                "a list of numbers is ambiguous. Use a NumPy array for a dense vector, or strings "
                "for names",
            )
        raise self.refuse(TypeError, f"feature names must be strings, not {type(name).__name__}")

    cdef int read_number(self, value) except -1:
        cdef double number
        try:
            number = value
        except OverflowError:
            raise self.refuse(ValueError, "the value is too large for float32") from None
        if not fabs(number) <= FLT_MAX:
            raise self.refuse(ValueError, f"{number} is NaN, infinite or too large for float32")
        if <float>number != 0 or self.keeps_zeros:
            self.pending.text.put(self.path.data, self.path.size - 1)
            self.emit(<float>number)
        return 0

    cdef int read_block(self, array) except -1:
        if array.ndim != 1:
            raise self.refuse(ValueError, f"a dense block must be 1-D, not {array.ndim}-D")
        cdef const float[::1] vector
        try:
            vector = as_float32(array)
        except InputError as error:
            raise self.refuse(error.kind, error.problem) from None

        cdef Py_ssize_t j, width = vector.shape[0]
        if width == 0:
            return 0
        key = self.path.data[:self.path.size - 1]
        cdef DenseBlock block = self.blocks.get(key)
        if block is None:
            block = self.blocks[key] = DenseBlock(self.widths.get(key, width))
        if width != block.width:
            raise self.refuse(
                ValueError, f"the dense block has {width} values here and had {block.width} before"
            )
        cdef float* row = block.reach(self.n_tokens)
        for j in range(width):
            row[j] = vector[j]
        return 0

    cdef int emit(self, float value) except -1:
        cdef Value entry = Value(self.pending.count, value)
        if value != 1:
            self.pending_values.put(&entry, sizeof(entry))
        return self.pending.close()

    cdef int flush(self) except -1:
        """Look the pending names up, and move the known ones to the result."""
        cdef int32_t id
        cdef Py_ssize_t token, first = 0, size = self.pending.count * sizeof(int32_t)
        cdef int32_t* ids = <int32_t*>self.pending_ids.extend(size)
        cdef const int64_t* ends = <int64_t*>self.pending_ends.data
        self.vocabulary.resolve(self.pending, ids, self.grow)
        if self.values.size or self.pending_values.size:
            self.flush_values(ids)
        cdef int32_t* out = <int32_t*>self.indices.extend(size)
        for token in range(self.pending_ends.size // sizeof(int64_t)):
            for id in ids[first:ends[token]]:
                out[0] = id
                out += id != ABSENT
            first = ends[token]
            self.indptr.put_int64(out - <int32_t*>self.indices.data)
        self.indices.size = <char*>out - self.indices.data
        self.pending.clear()
        self.pending_values.size = self.pending_ends.size = self.pending_ids.size = 0
        return 0

    cdef int flush_values(self, const int32_t* ids) except -1:
        cdef const Value* other = <Value*>self.pending_values.data
        cdef const Value* end = other + self.pending_values.size // sizeof(Value)
        cdef Py_ssize_t i
        cdef float value
        for i in range(self.pending.count):
            value = 1
            if other != end and other.position == i:
                value = other.value
                other += 1
            if ids[i] != ABSENT:
                self.put_value(value)
        return 0

    cdef int put_value(self, float value) except -1:
        cdef float one = 1
        while self.values.size < self.indices.size:
            self.values.put(&one, sizeof(one))
        return self.values.put(&value, sizeof(value))

    cdef object refuse(self, kind, problem):
        key = decode(self.path.data, self.path.size - 1) if self.path.size else None
        return InputError(kind, problem, key=key)


def column_names(bytes key, Py_ssize_t width):
    """Name the columns of a dense block."""
    return [b"%b[%d]" % (key, j) for j in range(width)]


@cython.boundscheck(False)
cdef inline void prefetch_dicts(list tokens, Py_ssize_t i) noexcept:
    """Start to fetch the dicts after token `i`: a corpus of them is far larger than the cache."""
    cdef int line
    if i + 4 < len(tokens):
        prefetch(PyList_GET_ITEM(tokens, i + 4))
    if i + 2 < len(tokens) and type(tokens[i + 2]) is dict:
        for line in range(min(len(<dict>tokens[i + 2]) // 3 + 1, 16)):
            prefetch(<char*>(<PyDictObject*>tokens[i + 2]).ma_keys + 64 * line)


cdef inline bint is_flag(PyObject* value) noexcept:
    """Whether it is a `bool` or 1.0."""
    return type(<object>value) is bool or (
        type(<object>value) is float and PyFloat_AS_DOUBLE(<object>value) == 1
    )


cdef inline bint put_name(Buffer buffer, name) except -1:
    """Add a `str` or `bytes`; return False for anything else."""
    if isinstance(name, str):
        buffer.put_text(name)
    elif isinstance(name, bytes):
        buffer.put_bytes(name)
    else:
        return False
    return True
