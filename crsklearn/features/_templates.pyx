# cython: boundscheck=False, wraparound=False
"""Fills feature templates in from the words around each token."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t
from libcpp.algorithm cimport fill_n

from crsklearn._vector cimport vector
from crsklearn._engine.prefetch cimport prefetch
from crsklearn.features._buffer cimport Buffer
from crsklearn.features._runs cimport BARRED, LONGEST_RUN, RunTable
from crsklearn.features._vocabulary cimport ABSENT, BATCH, Names, Vocabulary
from crsklearn.features._words cimport FIRST_WORD, FROM_START, TEXT, TOKEN, Column, code_at, put_cut

import numpy as np

from crsklearn.features._words import ANCHORS, FORMS


cdef enum:
    # A word, or a run of words, gets the same id from a template wherever it stands, so it has a
    # memo of those ids. An entry is this until it has been looked up.
    BLANK = -2
    FARTHEST = 100

LARGEST_OFFSET = FARTHEST


cdef struct Template:
    int stream
    int form
    int cut  # keeps the first `cut` characters, the last `-cut`, or with 0 all
    int offset  # from the token to the first word
    int length
    int entry  # in a memo


cdef struct Stream:
    # The memos along a sequence that some templates share: of words, or of runs in one form.
    int column
    int anchor
    int form
    int length


cdef struct Cursor:
    # A stream, bound to the words of one call.
    const int32_t* codes  # by token
    int32_t** by_place  # the memos around the present sequence
    int32_t** by_code  # for words
    int32_t* numbers  # for runs: by code, from their table
    int32_t* spare  # for runs that the table cannot find: a memo by place


cdef struct Reading:
    # A template, bound to the words of one call.
    int32_t** memos  # by place in the present sequence
    Py_ssize_t entry


@cython.final
@cython.auto_pickle(False)
cdef class Templates:
    """Compiled from rows of `name, column, anchor, form, cut, offset, length`.

    A template gives every token one feature: the name, a colon, and `length` adjacent words joined
    by bars. `words` are those of column 0 whose memos last from call to call. An `original` with
    the same rows and an equal vocabulary saves indexing that again.
    """

    cdef Names prefixes
    cdef vector[Template] templates
    cdef vector[Stream] streams
    cdef dict tables  # by stream of runs
    cdef int reach  # how far templates read beyond a sequence's ends
    cdef Vocabulary vocabulary, words
    cdef int memo_size  # of a word
    # A row for each of `words`. It never moves, and threads can only write the same values to it.
    cdef int32_t[:, ::1] memos

    def __cinit__(
        self, rows, Vocabulary vocabulary not None, Vocabulary words not None,
        Templates original=None,
    ):
        self.prefixes, self.vocabulary, self.words = Names(), vocabulary, words
        streams, word_entries, self.tables = {}, {}, {}
        for name, column, anchor, form, cut, offset, length in rows:
            if not (0 <= length <= (1 if cut else LONGEST_RUN) and abs(offset) <= FARTHEST):
                raise ValueError(f"the template {name!r} reads too far")
            prefix = f"{name}:" if length else f"{name}"
            self.prefixes.text.put_text(prefix)
            self.prefixes.close()
            anchor, form = ANCHORS.index(anchor), FORMS.index(form)
            key = (column, anchor, form, length) if length > 1 else (column, anchor, 0, 1)
            stream, entries = streams.setdefault(
                key, (len(streams), {} if length > 1 else word_entries)
            )
            entry = entries.setdefault(prefix, len(entries))
            self.templates.push_back(Template(stream, form, cut, offset, length, entry))
            self.reach = max(self.reach, abs(offset))
        for (column, anchor, form, length), (stream, entries) in streams.items():
            self.streams.push_back(Stream(column, anchor, form, length))
            if length > 1 and original is not None:
                self.tables[stream] = (<RunTable?>original.tables[stream]).copy()
            elif length > 1:
                self.tables[stream] = RunTable(length, entries)
        self.memo_size = max(len(word_entries), 1)
        self.forget_words()
        self.index_runs()

    def fill(self, const int64_t[::1] offsets, list columns not None, *, bint grow):
        """Return indptr and indices for the offsets and columns that `read_words` gave."""
        if grow:
            columns[0].add_to(self.words)
            self.forget_words()
        rows = Filler(self, grow).run(columns, &offsets[0], offsets.shape[0] - 1)
        if grow:
            self.index_runs()
        return rows

    cdef forget_words(self):
        self.memos = np.full((len(self.words), self.memo_size), BLANK, np.int32)

    cdef index_runs(self):
        for table in self.tables.values():
            (<RunTable>table).catch_up(self.vocabulary)


@cython.final
@cython.auto_pickle(False)
cdef class Filler:
    """The scratch space of one call to `Templates.fill`."""

    cdef Templates plan
    cdef bint grow
    cdef vector[Cursor] cursors  # by stream
    cdef vector[Reading] readings  # by template
    cdef list spellings  # by template: the distinct words in its form
    cdef int32_t* numbers  # of the words around the present sequence
    cdef list owned  # what all these point into
    cdef Names pending  # names that wait to be looked up together
    cdef int32_t* entries[BATCH]  # where their ids go

    def __cinit__(self, Templates plan, bint grow):
        self.plan, self.grow = plan, grow
        self.pending = Names()
        self.spellings, self.owned = [], []

    cdef object run(self, list columns, const int64_t* offsets, Py_ssize_t n_sequences):
        cdef Buffer indptr = Buffer(), indices = Buffer()
        cdef Py_ssize_t i, place, k, size = 0, n_templates = self.plan.templates.size()
        cdef int32_t* out = <int32_t*>indices.extend(
            offsets[n_sequences] * n_templates * sizeof(int32_t)
        )
        cdef int32_t id
        self.bind(columns, offsets, n_sequences)
        cdef const Reading* readings = self.readings.data()
        indptr.put_int64(0)
        for i in range(n_sequences):
            PyErr_CheckSignals()
            if self.enter(offsets[i], offsets[i + 1]):
                self.complete_sequence(offsets[i], offsets[i + 1])
            for place in range(offsets[i + 1] - offsets[i]):
                for k in range(n_templates):
                    out[size] = id = readings[k].memos[place][readings[k].entry]
                    size += id >= 0
                indptr.put_int64(size)
        indices.size = size * sizeof(int32_t)
        return indptr.release(np.int64), indices.release(np.int32)

    cdef void* allocate(self, Py_ssize_t size) except NULL:
        cdef Buffer buffer = Buffer()
        self.owned.append(buffer)
        return buffer.extend(size)

    cdef int bind(self, list columns, const int64_t* offsets, Py_ssize_t n_sequences) except -1:
        cdef Py_ssize_t i, size, n_places = 0
        cdef vector[int32_t**] by_code
        cdef Column column
        cdef RunTable table
        cdef Stream stream
        cdef Template template
        cdef Cursor cursor
        for i in range(n_sequences):
            n_places = max(n_places, offsets[i + 1] - offsets[i])
        n_places += 2 * self.plan.reach
        self.numbers = <int32_t*>self.allocate((n_places + LONGEST_RUN) * sizeof(int32_t))
        by_code.resize(len(columns))
        for stream in self.plan.streams:
            if not 0 <= stream.column < len(columns) or type(columns[stream.column]) is not Column:
                raise ValueError(f"A template reads column {stream.column}, which holds no text.")
            column = columns[stream.column]
            codes = column.locate(stream.anchor, offsets, n_sequences)
            self.owned.append(codes)
            cursor.codes = <int32_t*>codes.data
            cursor.by_place = <int32_t**>self.allocate(n_places * sizeof(int32_t*))
            if stream.length == 1:
                if by_code[stream.column] == NULL:
                    by_code[stream.column] = self.find_memos(column, stream.column == 0)
                cursor.by_code = by_code[stream.column]
            else:
                table = self.plan.tables[self.cursors.size()]
                cursor.numbers = <int32_t*>self.allocate(len(column.words) * sizeof(int32_t))
                table.number(column.spell(stream.form), cursor.numbers)
                size = n_places * table.prefixes.count * sizeof(int32_t)
                cursor.spare = <int32_t*>self.allocate(size)
            self.cursors.push_back(cursor)
        for template in self.plan.templates:
            column = columns[self.plan.streams[template.stream].column]
            self.spellings.append(column.spell(template.form))
            i = self.plan.reach + template.offset
            self.readings.push_back(
                Reading(self.cursors[template.stream].by_place + i, template.entry)
            )
        for i in range(0 if self.grow else len(columns)):
            if by_code[i] != NULL:
                self.complete_words(i, by_code[i], len((<Column>columns[i]).words))
        return 0

    cdef int32_t** find_memos(self, Column column, bint lasting) except NULL:
        """The memo of each code: a lasting one for a known word, else one for this call."""
        cdef Py_ssize_t code, count = len(column.words), size = self.plan.memo_size
        cdef int32_t** memos = <int32_t**>self.allocate(count * sizeof(int32_t*))
        cdef int32_t* spare = <int32_t*>self.allocate(count * size * sizeof(int32_t))
        cdef int32_t* ids = <int32_t*>self.allocate(count * sizeof(int32_t))
        fill_n(ids, count, <int32_t>ABSENT)
        if lasting:
            self.plan.words.resolve(column.spell(TEXT), ids, False)
        for code in range(count):
            # A word that is spelled like a marker is still a word, and must not share its memo.
            if ids[code] >= FIRST_WORD or ids[code] == code:
                memos[code] = &self.plan.memos[ids[code], 0]
            else:
                memos[code] = spare
                fill_n(spare, size, <int32_t>BLANK)
                spare += size
        return memos

    cdef bint enter(self, Py_ssize_t start, Py_ssize_t end) except -1:
        """Line up the memos of every stream along a sequence. Return whether any has blanks."""
        cdef Py_ssize_t i, first = start - self.plan.reach, count = end + self.plan.reach - first
        cdef bint by_name, has_blanks = self.grow
        cdef size_t s
        cdef int32_t code
        cdef Cursor cursor
        cdef RunTable table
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
            for i in range(count + table.length - 1):
                self.numbers[i] = cursor.numbers[code_at(cursor.codes, first + i, start, end)]
                by_name |= self.numbers[i] == BARRED
            if by_name:
                has_blanks = True
                fill_n(cursor.spare, count * table.prefixes.count, <int32_t>BLANK)
                for i in range(count):
                    cursor.by_place[i] = cursor.spare + i * table.prefixes.count
            else:
                table.find_all(self.numbers, count, cursor.by_place)
        return has_blanks

    cdef int complete_words(self, int column, int32_t** memos, int32_t count) except -1:
        """Look up all that templates may ask of a column's distinct words."""
        cdef vector[int] of_words, of_markers
        cdef vector[int]* asking
        cdef int32_t* entry
        cdef int32_t code
        cdef Stream stream
        cdef int k
        for k in range(<int>self.readings.size()):
            stream = self.plan.streams[self.plan.templates[k].stream]
            if stream.column == column and stream.length == 1:
                of_markers.push_back(k)
                if stream.anchor < FROM_START:
                    of_words.push_back(k)
        for code in range(count):
            prefetch(memos[min(code + 8, count - 1)])
            prefetch(memos[min(code + 8, count - 1)] + self.plan.memo_size - 1)
            asking = &of_markers if code < FIRST_WORD else &of_words
            for k in asking[0]:
                entry = memos[code] + self.readings[k].entry
                if entry[0] == BLANK:
                    self.request(k, &code, entry)
        return self.flush()

    cdef int complete_sequence(self, Py_ssize_t start, Py_ssize_t end) except -1:
        """Look up what the tokens still lack, in order, since new features are numbered so."""
        cdef int32_t[LONGEST_RUN] codes
        cdef const Template* template
        cdef int32_t* entry
        cdef Py_ssize_t token, k, i
        for token in range(start, end):
            for k in range(<Py_ssize_t>self.readings.size()):
                entry = self.readings[k].memos[token - start] + self.readings[k].entry
                if entry[0] == BLANK:
                    template = &self.plan.templates[k]
                    for i in range(template.length):
                        codes[i] = code_at(
                            self.cursors[template.stream].codes, token + template.offset + i,
                            start, end,
                        )
                    self.request(k, codes, entry)
        return self.flush()

    cdef int request(self, Py_ssize_t k, const int32_t* codes, int32_t* entry) except -1:
        """Have `entry` filled with the id that template `k` gives these words."""
        cdef const Template* template = &self.plan.templates[k]
        cdef Names words = <Names>self.spellings[k]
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
