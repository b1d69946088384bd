# cython: boundscheck=False, wraparound=False
"""Fills feature templates in from the words around each token."""

import numpy as np

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t
from libcpp.algorithm cimport fill_n

from crsklearn._engine.model.matrix cimport WeightMatrix
from crsklearn._native.hash_table cimport ABSENT
from crsklearn._native.prefetch cimport prefetch
from crsklearn._native.vector cimport vector
from crsklearn.features._buffers cimport Buffer, Names
from crsklearn.features._ngrams cimport HAS_BAR, LONGEST_NGRAM, NgramTable
from crsklearn.features._spellings cimport FIRST_WORD, Spellings, put_cut
from crsklearn.features._sums cimport WordSums
from crsklearn.features._templates cimport BLANK, COMPLETE, Stream, Template, Templates
from crsklearn.features._vocabulary cimport BATCH
from crsklearn.features._words cimport FROM_START, TOKEN, Column, code_at

from crsklearn.features._matrices import renumber_rows

cdef enum:
    WRITE_AHEAD = 512  # ids; a result is far larger than the cache


cdef struct BoundStream:
    # A stream, bound to the words of one call.
    const int32_t* codes  # by token
    int32_t** by_place  # the memos around the present sequence
    int32_t** by_code  # the words' memos
    int32_t* spare  # for runs that the table cannot find: a memo by place


cdef struct BoundTemplate:
    # A template, bound to the words of one call.
    int32_t** memos  # by place in the present sequence
    Py_ssize_t entry


def fill(
    Templates plan not None, const int64_t[::1] offsets, list columns not None, *, bint grow
):
    """Return indptr and indices for the offsets and columns that `read_words` gave."""
    if grow:
        columns[0].add_to(plan.words)
        plan.clear_memos()
    return TemplateFiller(plan, columns, grow).run(&offsets[0], offsets.shape[0] - 1)


def score_tokens(
    Templates plan not None, const int64_t[::1] offsets, list columns not None,
    WordSums sums not None, WeightMatrix weights not None,
):
    """Return what all templates add to each token's scores. Those in `sums` are not filled in."""
    cdef TemplateFiller filler = TemplateFiller(plan, columns, False, sums)
    indptr, indices = filler.run(&offsets[0], offsets.shape[0] - 1)
    if sums.inputs is not None:
        indptr, indices = renumber_rows(indptr, indices, sums.inputs)
    cdef BoundStream words = filler.cursors.at(sums.stream)
    n_codes = len((<Column>columns[0]).distinct)
    cdef vector[float*] by_code
    filler.owned.append(sums.look_up(weights, n_codes, filler.known, words.by_code, by_code))
    return sums.score(weights, offsets, words.codes, by_code.data(), indptr, indices)


@cython.final
cdef class TemplateFiller:
    """The scratch space of one call to `fill`."""

    cdef Templates plan
    cdef list columns
    cdef bint grow
    cdef vector[BoundStream] cursors  # by stream
    cdef vector[BoundTemplate] bound  # by template
    cdef WordSums sums  # if any, its templates are left out
    cdef vector[BoundTemplate] written  # the others
    cdef const int32_t* known  # by code of column 0: the number of the word in `plan.words`, or -1
    cdef int32_t* numbers  # of the words around the present sequence
    cdef list owned  # what all these point into
    cdef Names pending  # names that wait to be looked up together
    cdef int32_t* entries[BATCH]  # where their ids go

    def __cinit__(self, Templates plan, list columns, bint grow, WordSums sums=None):
        self.plan, self.columns, self.grow, self.sums = plan, columns, grow, sums
        self.pending, self.owned = Names(), []

    cdef object run(self, const int64_t* offsets, Py_ssize_t n_sequences):
        cdef Buffer indptr = Buffer(), indices = Buffer()
        self.bind(offsets, n_sequences)
        cdef Py_ssize_t i, place, k, size = 0, n_templates = self.written.size()
        cdef int32_t* out = <int32_t*>indices.extend(
            offsets[n_sequences] * n_templates * sizeof(int32_t)
        )
        cdef int32_t id
        cdef const BoundTemplate* bound = self.written.data()
        indptr.put_int64(0)
        for i in range(n_sequences):
            PyErr_CheckSignals()
            if self.enter(offsets[i], offsets[i + 1]):
                self.complete_sequence(offsets[i], offsets[i + 1])
            for place in range(offsets[i + 1] - offsets[i]):
                for k in range(0, n_templates, 16):
                    prefetch(out + size + WRITE_AHEAD + k)
                for k in range(n_templates):
                    out[size] = id = bound[k].memos[place][bound[k].entry]
                    size += id >= 0
                indptr.put_int64(size)
        indices.size = size * sizeof(int32_t)
        return indptr.release(np.int64), indices.release(np.int32)

    cdef void* allocate(self, Py_ssize_t size) except NULL:
        cdef Buffer buffer = Buffer()
        self.owned.append(buffer)
        return buffer.extend(size)

    cdef int bind(self, const int64_t* offsets, Py_ssize_t n_sequences) except -1:
        cdef Py_ssize_t i, size, n_places = 0
        cdef vector[int32_t**] by_code
        cdef NgramTable table
        cdef Stream stream
        cdef Template template
        cdef BoundStream cursor
        for i in range(n_sequences):
            n_places = max(n_places, offsets[i + 1] - offsets[i])
        n_places += 2 * self.plan.reach
        self.numbers = <int32_t*>self.allocate((n_places + LONGEST_NGRAM) * sizeof(int32_t))
        by_code.resize(len(self.columns))
        for stream in self.plan.streams:
            i = stream.column
            if not 0 <= i < len(self.columns) or type(self.columns[i]) is not Column:
                raise ValueError(f"A template reads column {i}, which holds no text.")
            if by_code[i] == NULL:
                by_code[i] = self.find_memos(i)
            codes = (<Column>self.columns[i]).locate(stream.anchor, offsets, n_sequences)
            self.owned.append(codes)
            cursor.codes, cursor.by_code = <int32_t*>codes.data, by_code[i]
            cursor.by_place = <int32_t**>self.allocate(n_places * sizeof(int32_t*))
            if stream.length > 1:
                table = self.plan.tables[self.cursors.size()]
                size = n_places * table.prefixes.count * sizeof(int32_t)
                cursor.spare = <int32_t*>self.allocate(size)
            self.cursors.push_back(cursor)
        for template in self.plan.templates:
            i = self.plan.reach + template.offset
            self.bound.push_back(
                BoundTemplate(self.cursors[template.stream].by_place + i, template.entry)
            )
            if self.sums is None or not self.sums.covers(&template):
                self.written.push_back(self.bound.back())
        return 0

    cdef int32_t** find_memos(self, int column) except NULL:
        """The memo of each code: a lasting one for a known word, else one for this call."""
        cdef Names words = (<Column>self.columns[column]).distinct.names
        cdef Py_ssize_t code, n_unknown = 0, count = words.count, size = self.plan.memo_size
        cdef int32_t** memos = <int32_t**>self.allocate(count * sizeof(int32_t*))
        cdef int32_t* ids = <int32_t*>self.allocate(count * sizeof(int32_t))
        fill_n(ids, count, <int32_t>ABSENT)
        if column == 0:
            self.plan.words.resolve(words, ids, False)
            self.known = ids
        for code in range(count):
            n_unknown += ids[code] == ABSENT
        cdef int32_t* spare = <int32_t*>self.allocate(n_unknown * size * sizeof(int32_t))
        fill_n(spare, n_unknown * size, <int32_t>BLANK)
        for code in range(count):
            if ids[code] == ABSENT:
                memos[code] = spare
                spare += size
            else:
                memos[code] = &self.plan.memos[ids[code], 0]
        if not self.grow:
            self.complete_words(column, memos)
        return memos

    cdef bint enter(self, Py_ssize_t start, Py_ssize_t end) except -1:
        """Line up the memos of every stream along a sequence. Return whether any has blanks."""
        cdef Py_ssize_t i, first = start - self.plan.reach, count = end + self.plan.reach - first
        cdef bint by_name, has_blanks = self.grow
        cdef size_t s
        cdef int32_t code
        cdef BoundStream cursor
        cdef NgramTable table
        for s in range(self.cursors.size()):
            cursor = self.cursors[s]
            if self.plan.streams[s].length == 1:
                for i in range(count):
                    code = code_at(cursor.codes, first + i, start, end)
                    cursor.by_place[i] = cursor.by_code[code]
                for i in range(count if self.plan.streams[s].anchor == TOKEN else 0):
                    prefetch(cursor.by_place[i])
                    prefetch(cursor.by_place[i] + self.plan.memo_size - 1)
                continue
            table, by_name = self.plan.tables[s], self.grow
            for i in range(0 if self.grow else count + table.length - 1):
                code = code_at(cursor.codes, first + i, start, end)
                self.numbers[i] = cursor.by_code[code][self.plan.streams[s].entry]
                by_name |= self.numbers[i] == HAS_BAR
            if by_name:
                has_blanks = True
                fill_n(cursor.spare, count * table.prefixes.count, <int32_t>BLANK)
                for i in range(count):
                    cursor.by_place[i] = cursor.spare + i * table.prefixes.count
            else:
                table.find_all(self.numbers, count, cursor.by_place)
        return has_blanks

    cdef int complete_words(self, int column, int32_t** memos) except -1:
        """Look up all that templates may ask of a column's distinct words, where it is missing."""
        cdef Spellings spellings = (<Column>self.columns[column]).spellings
        cdef vector[int32_t] codes, numbers
        cdef int32_t code, place, count
        cdef int32_t* entry
        cdef Stream stream
        cdef Names words
        cdef size_t k
        codes.resize(spellings.words.count)
        count = 0
        for code in range(spellings.words.count):
            codes[count] = code
            count += (code < FIRST_WORD) | (memos[code][COMPLETE] == BLANK)
        spellings = spellings.select(codes.data(), count)
        for k in range(self.plan.templates.size()):
            stream = self.plan.streams[self.plan.templates[k].stream]
            if stream.column == column and stream.length == 1:
                words = spellings.spell(self.plan.templates[k].form)
                for place in range(count if stream.anchor < FROM_START else FIRST_WORD):
                    entry = memos[codes[place]] + self.plan.templates[k].entry
                    if entry[0] == BLANK:
                        self.request(k, words, &place, entry)
        self.flush()
        numbers.resize(count)
        for k in range(self.plan.streams.size()):
            stream = self.plan.streams[k]
            if stream.column == column and stream.length > 1:
                words = spellings.spell(stream.form)
                (<NgramTable>self.plan.tables[k]).number(words, numbers.data())
                for place in range(count):
                    memos[codes[place]][stream.entry] = numbers[place]
        for place in range(count):
            memos[codes[place]][COMPLETE] = True
        return 0

    cdef int complete_sequence(self, Py_ssize_t start, Py_ssize_t end) except -1:
        """Look up what the tokens still lack."""
        cdef int32_t[LONGEST_NGRAM] codes
        cdef const Template* template
        cdef int32_t* entry
        cdef Py_ssize_t token, k, i
        for token in range(start, end):
            for k in range(<Py_ssize_t>self.bound.size()):
                entry = self.bound[k].memos[token - start] + self.bound[k].entry
                if entry[0] == BLANK:
                    template = &self.plan.templates[k]
                    for i in range(template.length):
                        codes[i] = code_at(
                            self.cursors[template.stream].codes, token + template.offset + i,
                            start, end,
                        )
                    column = self.columns[self.plan.streams[template.stream].column]
                    self.request(k, (<Column>column).spellings.spell(template.form), codes, entry)
        return self.flush()

    cdef int request(self, size_t k, Names words, const int32_t* codes, int32_t* entry) except -1:
        """Have `entry` filled with the id that template `k` gives these of `words`."""
        cdef const Template* template = &self.plan.templates[k]
        cdef Buffer text = self.pending.text
        cdef int i, cut
        text.put_buffered(self.plan.prefixes.start(k), self.plan.prefixes.length(k))
        for i in range(template.length):
            if i:
                text.put(b"|", 1)
            cut = template.cut if codes[i] >= FIRST_WORD else 0
            put_cut(text, words.start(codes[i]), words.length(codes[i]), cut)
        self.entries[self.pending.count] = entry
        self.pending.close()
        return self.flush() if self.pending.count == BATCH else 0

    cdef int flush(self) except -1:
        cdef int32_t[BATCH] ids
        cdef Py_ssize_t i
        self.plan.vocabulary.resolve(self.pending, ids, self.grow)
        for i in range(self.pending.count):
            self.entries[i][0] = ids[i]
        self.pending.clear()
        return 0
