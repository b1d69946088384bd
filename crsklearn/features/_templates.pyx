"""Fills feature templates in from the words around each token."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset
from libcpp.vector cimport vector

from crsklearn.features._buffer cimport Buffer
from crsklearn.features._vocabulary cimport ABSENT, BATCH, Names, Vocabulary
from crsklearn.features._words cimport AFTER, BEFORE, FIRST_WORD, Column

import numpy as np

from crsklearn.features._words import FORMS


cdef enum:
    UNRESOLVED = -0x01010102  # 0xFE in every byte


cdef struct Part:
    int column
    int form
    int cut  # keeps the first `cut` characters, the last `-cut`, or with 0 all
    int offset


cdef struct Template:
    int first  # of its parts
    int count


cdef struct Reading:
    # A part, bound to the words of one call.
    const int32_t* codes  # by token
    const char* text  # the distinct words, in the part's form
    const int64_t* bounds  # of each in `text`
    int cut
    int offset


cdef struct Memo:
    # The ids that a template of one part has given so far: `ids[code * stride]`. Those of a word
    # lie side by side, so that it costs one or two cache lines. A conjunction has no `ids`.
    int32_t* ids
    Py_ssize_t stride
    const int32_t* codes
    int offset


cdef struct Request:
    # Where the id of a pending name goes.
    Py_ssize_t position
    int32_t* remembered


@cython.final
@cython.auto_pickle(False)
cdef class Templates:
    """Compiled from a dict of name to parts, each a `(column, form, cut, offset)`.

    A template gives every token one feature: the name, a colon, and the parts joined by bars.
    """

    cdef Names prefixes
    cdef vector[Template] templates
    cdef vector[Part] parts

    def __cinit__(self, dict definitions not None):
        self.prefixes = Names()
        for name, parts in definitions.items():
            self.prefixes.text.put_text(f"{name}:" if parts else f"{name}")
            self.prefixes.close()
            parts = list(parts)
            self.templates.push_back(Template(self.parts.size(), len(parts)))
            for column, form, cut, offset in parts:
                self.parts.push_back(Part(column, FORMS.index(form), cut, offset))

    def fill(self, offsets, list columns not None, Vocabulary vocabulary not None, *, bint grow):
        """Return indptr and indices for the offsets and columns that `read_words` gave."""
        return Filler(self, columns, vocabulary, grow).run(offsets)


@cython.final
@cython.auto_pickle(False)
cdef class Filler:
    """The scratch space of one call to `Templates.fill`."""

    cdef Templates plan
    cdef Vocabulary vocabulary
    cdef bint grow
    cdef vector[Reading] readings  # by part
    cdef vector[Memo] memos  # by template
    cdef list owned  # what those two point into
    cdef Buffer indptr, indices

    # Tokens that wait for some of their ids: a row of `rows` each, with a place per template.
    cdef Buffer rows, requests, ids
    cdef Names pending
    cdef Py_ssize_t n_rows

    def __cinit__(self, Templates plan, list columns, Vocabulary vocabulary, bint grow):
        self.plan, self.vocabulary, self.grow = plan, vocabulary, grow
        self.indptr, self.indices = Buffer(), Buffer()
        self.rows, self.requests, self.ids = Buffer(), Buffer(), Buffer()
        self.pending = Names()
        self.owned = []
        self.bind_parts(columns)
        self.bind_memos(columns)

    cdef int bind_parts(self, list columns) except -1:
        cdef dict spelled = {}
        cdef Column column
        cdef Names words
        cdef Part part
        for part in self.plan.parts:
            if not 0 <= part.column < len(columns) or type(columns[part.column]) is not Column:
                raise ValueError(f"A template reads column {part.column}, which holds no text.")
            column, key = columns[part.column], part.column * len(FORMS) + part.form
            words = spelled.get(key)
            if words is None:
                words = spelled[key] = column.spell(part.form)
                self.owned.append(words)
            self.readings.push_back(
                Reading(
                    <int32_t*>column.buffer.data,
                    words.text.data,
                    <int64_t*>words.offsets.data,
                    part.cut,
                    part.offset,
                )
            )
        return 0

    cdef int bind_memos(self, list columns) except -1:
        cdef vector[Py_ssize_t] strides = vector[Py_ssize_t](len(columns))
        cdef vector[int32_t*] free
        cdef Template template
        cdef Reading reading
        cdef Py_ssize_t j, size
        free.resize(len(columns))
        for template in self.plan.templates:
            if template.count == 1:
                strides[self.plan.parts[template.first].column] += 1
        for j in range(len(columns)):
            if strides[j]:
                size = len((<Column>columns[j]).words) * strides[j] * sizeof(int32_t)
                self.owned.append(Buffer())
                free[j] = <int32_t*>memset((<Buffer>self.owned[-1]).extend(size), 0xFE, size)
        for template in self.plan.templates:
            if template.count != 1:
                self.memos.push_back(Memo(NULL, 0, NULL, 0))
                continue
            j, reading = self.plan.parts[template.first].column, self.readings[template.first]
            self.memos.push_back(Memo(free[j], strides[j], reading.codes, reading.offset))
            free[j] += 1
        return 0

    def run(self, const int64_t[::1] offsets):
        cdef Py_ssize_t i, token
        self.indptr.put_int64(0)
        for i in range(len(offsets) - 1):
            for token in range(offsets[i], offsets[i + 1]):
                self.fill_row(token, offsets[i], offsets[i + 1])
                if self.pending.count >= 3 * BATCH or self.n_rows == BATCH:
                    self.flush()
        self.flush()
        return self.indptr.release(np.int64), self.indices.release(np.int32)

    cdef int fill_row(self, Py_ssize_t token, Py_ssize_t start, Py_ssize_t end) except -1:
        cdef Py_ssize_t k, n_templates = self.plan.templates.size()
        cdef int32_t* row = <int32_t*>self.rows.extend(n_templates * sizeof(int32_t))
        cdef const Memo* memo = self.memos.data()
        cdef Request request
        cdef Py_ssize_t code
        for k in range(n_templates):
            request.remembered = NULL
            if memo[k].ids:
                code = code_at(memo[k].codes, token + memo[k].offset, start, end)
                request.remembered = memo[k].ids + code * memo[k].stride
                row[k] = request.remembered[0]
                if row[k] != UNRESOLVED:
                    continue
            request.position = self.n_rows * n_templates + k
            (<Request*>self.requests.extend(sizeof(Request)))[0] = request
            self.write_name(k, token, start, end)
        self.n_rows += 1
        return 0

    cdef inline int write_name(
        self, Py_ssize_t k, Py_ssize_t token, Py_ssize_t start, Py_ssize_t end
    ) except -1:
        cdef Template template = self.plan.templates[k]
        cdef const Reading* part = self.readings.data() + template.first
        cdef int32_t code
        cdef int p
        self.pending.text.put_buffered(self.plan.prefixes.start(k), self.plan.prefixes.length(k))
        for p in range(template.count):
            if p:
                self.pending.text.put(b"|", 1)
            code = code_at(part[p].codes, token + part[p].offset, start, end)
            put_cut(
                self.pending.text,
                part[p].text + part[p].bounds[code],
                part[p].bounds[code + 1] - part[p].bounds[code],
                part[p].cut if code >= FIRST_WORD else 0,
            )
        return self.pending.close()

    cdef int flush(self) except -1:
        """Look the pending names up, and move the known features of the rows to the result."""
        cdef int32_t* ids = <int32_t*>self.ids.extend(self.pending.count * sizeof(int32_t))
        cdef int32_t* row = <int32_t*>self.rows.data
        cdef const Request* requests = <Request*>self.requests.data
        cdef Py_ssize_t i, k, n_templates = self.plan.templates.size()
        PyErr_CheckSignals()
        self.vocabulary.resolve(self.pending, ids, self.grow)
        for i in range(self.pending.count):
            row[requests[i].position] = ids[i]
            if requests[i].remembered:
                requests[i].remembered[0] = ids[i]

        cdef int32_t* out = <int32_t*>self.indices.extend(self.rows.size)
        for _ in range(self.n_rows):
            for k in range(n_templates):
                out[0] = row[k]
                out += row[k] != ABSENT
            row += n_templates
            self.indptr.put_int64(out - <int32_t*>self.indices.data)
        self.indices.size = <char*>out - self.indices.data
        self.pending.clear()
        self.n_rows = self.rows.size = self.requests.size = self.ids.size = 0
        return 0


cdef inline int32_t code_at(
    const int32_t* codes, Py_ssize_t token, Py_ssize_t start, Py_ssize_t end
) noexcept:
    if token < start:
        return BEFORE
    return codes[token] if token < end else <int32_t>AFTER


cdef inline int put_cut(Buffer out, const char* word, Py_ssize_t size, int cut) except -1:
    """Write the first `cut` or the last `-cut` characters of UTF-8 text; with 0, all of it."""
    cdef Py_ssize_t at
    if cut > 0:
        at = 0
        while cut and at < size:
            at += 1
            cut -= at == size or starts_character(word[at])
        return out.put_buffered(word, at)
    at = size if cut else 0
    while cut and at:
        at -= 1
        cut += starts_character(word[at])
    return out.put_buffered(word + at, size - at)


cdef inline bint starts_character(unsigned char byte) noexcept:
    return byte & 0xC0 != 0x80
