# cython: boundscheck=False, wraparound=False
"""Fills feature templates in from the words around each token."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memset
from libcpp.vector cimport vector

from crsklearn.features._buffer cimport Buffer, prefetch
from crsklearn.features._vocabulary cimport ABSENT, BATCH, Names, Vocabulary
from crsklearn.features._words cimport AFTER, BEFORE, FIRST_WORD, TEXT, Column

import numpy as np

from crsklearn.features._words import ANCHORS, FORMS


cdef enum:
    # A word, or a run of words, gets the same id from a template wherever it stands, so it has a
    # memo of those ids. The entries are the ids plus this, which leaves 0 for "not looked up yet".
    MEMO_SHIFT = 2
    LONGEST_RUN = 3
    FARTHEST = 100
    MOST_RECENT_RUNS = 8192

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
    int memo_size


cdef struct Run:
    int32_t spellings[LONGEST_RUN]
    int32_t* memo


cdef struct Cursor:
    # A stream, bound to the words of one call.
    const int32_t* codes  # by token
    int32_t** by_place  # the memos around the present sequence
    int32_t** by_code  # for words
    const int32_t* spellings  # for runs: a number by code, the same for words spelled the same
    Run* recent  # a cache, by hash
    int32_t* blank  # the next unused memo


cdef struct Reading:
    # A template, bound to the words of one call.
    int32_t** memos  # by place in the present sequence
    Py_ssize_t entry
    const char* text  # the distinct words, in the template's form
    const uint32_t* bounds  # of each in `text`


cdef struct Request:
    # Where the id of a pending name goes.
    Py_ssize_t position
    int32_t* remembered


@cython.final
@cython.auto_pickle(False)
cdef class Templates:
    """Compiled from rows of `name, column, anchor, form, cut, offset, length`.

    A template gives every token one feature: the name, a colon, and `length` adjacent words joined
    by bars. `words` are those of column 0 whose memos last from call to call.
    """

    cdef Names prefixes
    cdef vector[Template] templates
    cdef vector[Stream] streams
    cdef int reach  # how far templates read beyond a sequence's ends
    cdef Vocabulary vocabulary, words
    cdef int memo_size  # of a word
    # A row for each of `words`. It never moves, and threads can only write the same values to it.
    cdef int32_t[:, ::1] memos

    def __cinit__(self, rows, Vocabulary vocabulary not None, Vocabulary words not None):
        self.prefixes, self.vocabulary, self.words = Names(), vocabulary, words
        streams, word_entries = {}, {}
        for name, column, anchor, form, cut, offset, length in rows:
            if not (0 <= length <= LONGEST_RUN and abs(offset) <= FARTHEST):
                raise ValueError(f"the template {name!r} reads too far")
            self.prefixes.text.put_text(f"{name}:" if length else f"{name}")
            self.prefixes.close()
            anchor, form = ANCHORS.index(anchor), FORMS.index(form)
            key = (column, anchor, form, length) if length > 1 else (column, anchor, 0, 1)
            stream, entries = streams.setdefault(
                key, (len(streams), {} if length > 1 else word_entries)
            )
            entry = entries.setdefault(name, len(entries))
            self.templates.push_back(Template(stream, form, cut, offset, length, entry))
            self.reach = max(self.reach, abs(offset))
        for (column, anchor, form, length), (_, entries) in streams.items():
            self.streams.push_back(Stream(column, anchor, form, length, len(entries)))
        self.memo_size = max(len(word_entries), 1)
        self.memos = np.zeros((len(words), self.memo_size), np.int32)

    def fill(self, const int64_t[::1] offsets, list columns not None, *, bint grow):
        """Return indptr and indices for the offsets and columns that `read_words` gave."""
        if grow:
            columns[0].add_to(self.words)
            self.memos = np.zeros((len(self.words), self.memo_size), np.int32)
        return Filler(self, grow).run(columns, &offsets[0], offsets.shape[0] - 1)


@cython.final
@cython.auto_pickle(False)
cdef class Filler:
    """The scratch space of one call to `Templates.fill`."""

    cdef Templates plan
    cdef bint grow
    cdef vector[Cursor] cursors  # by stream
    cdef vector[Reading] readings  # by template
    cdef uint32_t run_mask
    cdef list owned  # what those point into
    cdef Buffer indptr, indices

    # Tokens that wait for some of their ids: a row of `rows` each, with a place per template.
    cdef Buffer rows, requests, ids
    cdef Names pending
    cdef Py_ssize_t n_rows

    def __cinit__(self, Templates plan, bint grow):
        self.plan, self.grow = plan, grow
        self.indptr, self.indices = Buffer(), Buffer()
        self.rows, self.requests, self.ids = Buffer(), Buffer(), Buffer()
        self.pending = Names()
        self.owned = []

    cdef object run(self, list columns, const int64_t* offsets, Py_ssize_t n_sequences):
        cdef Py_ssize_t i, token
        self.bind(columns, offsets, n_sequences)
        self.indptr.put_int64(0)
        self.indices.extend(offsets[n_sequences] * self.plan.templates.size() * sizeof(int32_t))
        self.indices.size = 0
        for i in range(n_sequences):
            self.enter(offsets[i], offsets[i + 1])
            for token in range(offsets[i], offsets[i + 1]):
                self.fill_row(token, offsets[i], offsets[i + 1])
                if self.pending.count >= 3 * BATCH or self.n_rows == BATCH // 2:
                    self.flush()
        self.flush()
        return self.indptr.release(np.int64), self.indices.release(np.int32)

    cdef void* allocate(self, Py_ssize_t size) except NULL:
        cdef Buffer buffer = Buffer()
        self.owned.append(buffer)
        return buffer.extend(size)

    cdef int bind(self, list columns, const int64_t* offsets, Py_ssize_t n_sequences) except -1:
        cdef Py_ssize_t i, size, longest = 0, margins = 2 * self.plan.reach
        cdef vector[int32_t**] by_code
        cdef Column column
        cdef Names words
        cdef Stream stream
        cdef Template template
        cdef Cursor cursor
        for i in range(n_sequences):
            longest = max(longest, offsets[i + 1] - offsets[i])
        while self.run_mask < min(offsets[n_sequences], MOST_RECENT_RUNS - 1):
            self.run_mask = 2 * self.run_mask + 1
        by_code.resize(len(columns))
        for stream in self.plan.streams:
            if not 0 <= stream.column < len(columns) or type(columns[stream.column]) is not Column:
                raise ValueError(f"A template reads column {stream.column}, which holds no text.")
            column = columns[stream.column]
            codes = column.locate(stream.anchor, offsets, n_sequences)
            self.owned.append(codes)
            cursor.codes = <int32_t*>codes.data
            cursor.by_place = <int32_t**>self.allocate((longest + margins) * sizeof(int32_t*))
            cursor.by_place += self.plan.reach
            if stream.length == 1:
                if by_code[stream.column] == NULL:
                    by_code[stream.column] = self.find_memos(column, stream.column == 0)
                cursor.by_code = by_code[stream.column]
            else:
                words = column.spell(stream.form)
                cursor.spellings = <int32_t*>self.allocate(words.count * sizeof(int32_t))
                Vocabulary().resolve(words, <int32_t*>cursor.spellings, True)
                size = (self.run_mask + 1) * sizeof(Run)
                cursor.recent = <Run*>memset(self.allocate(size), 0, size)
                size = (offsets[n_sequences] + n_sequences * margins) * stream.memo_size
                cursor.blank = <int32_t*>self.allocate(size * sizeof(int32_t))
            self.cursors.push_back(cursor)
        for template in self.plan.templates:
            column = columns[self.plan.streams[template.stream].column]
            words = column.spell(template.form)
            self.readings.push_back(
                Reading(
                    self.cursors[template.stream].by_place + template.offset,
                    template.entry,
                    words.text.data,
                    <uint32_t*>words.offsets.data,
                )
            )
        return 0

    cdef int32_t** find_memos(self, Column column, bint lasting) except NULL:
        """The memo of each code: a lasting one for a known word, else one for this call."""
        cdef Py_ssize_t code, count = len(column.words), size = self.plan.memo_size
        cdef int32_t** memos = <int32_t**>self.allocate(count * sizeof(int32_t*))
        cdef int32_t* blank = <int32_t*>self.allocate(count * size * sizeof(int32_t))
        cdef int32_t* ids = <int32_t*>self.allocate(count * sizeof(int32_t))
        memset(ids, ABSENT, count * sizeof(int32_t))
        if lasting:
            self.plan.words.resolve(column.spell(TEXT), ids, False)
        for code in range(count):
            # A word that is spelled like a marker is still a word, and must not share its memo.
            if ids[code] >= FIRST_WORD or ids[code] == code:
                memos[code] = &self.plan.memos[ids[code], 0]
            else:
                memos[code] = <int32_t*>memset(blank, 0, size * sizeof(int32_t))
                blank += size
        return memos

    cdef void enter(self, Py_ssize_t start, Py_ssize_t end) noexcept:
        """Line up the memos of every stream along a sequence."""
        cdef Py_ssize_t place, reach = self.plan.reach
        cdef size_t s
        cdef Cursor* cursor
        cdef Stream stream
        cdef int32_t* memo
        for s in range(self.cursors.size()):
            cursor, stream = &self.cursors[s], self.plan.streams[s]
            for place in range(start - reach, end + reach):
                if stream.length == 1:
                    memo = cursor.by_code[code_at(cursor.codes, place, start, end)]
                    prefetch(memo)
                    prefetch(memo + stream.memo_size - 1)
                else:
                    memo = find_run(cursor, stream, self.run_mask, place, start, end)
                cursor.by_place[place - start] = memo

    cdef int fill_row(self, Py_ssize_t token, Py_ssize_t start, Py_ssize_t end) except -1:
        cdef Py_ssize_t k, n_templates = self.readings.size()
        cdef int32_t* row = <int32_t*>self.rows.extend(n_templates * sizeof(int32_t))
        cdef const Reading* readings = self.readings.data()
        cdef int32_t* remembered
        for k in range(n_templates):
            remembered = readings[k].memos[token - start] + readings[k].entry
            row[k] = remembered[0] - MEMO_SHIFT
            if row[k] == -MEMO_SHIFT:
                (<Request*>self.requests.extend(sizeof(Request)))[0] = Request(
                    self.n_rows * n_templates + k, remembered
                )
                self.write_name(k, token, start, end)
        self.n_rows += 1
        return 0

    cdef int write_name(
        self, Py_ssize_t k, Py_ssize_t token, Py_ssize_t start, Py_ssize_t end
    ) except -1:
        cdef Template template = self.plan.templates[k]
        cdef Reading reading = self.readings[k]
        cdef const int32_t* codes = self.cursors[template.stream].codes
        cdef Buffer text = self.pending.text
        cdef int32_t code
        cdef int i
        text.put_buffered(self.plan.prefixes.start(k), self.plan.prefixes.length(k))
        for i in range(template.length):
            if i:
                text.put(b"|", 1)
            code = code_at(codes, token + template.offset + i, start, end)
            put_cut(
                text,
                reading.text + reading.bounds[code],
                reading.bounds[code + 1] - reading.bounds[code],
                template.cut if code >= FIRST_WORD else 0,
            )
        return self.pending.close()

    cdef int flush(self) except -1:
        """Look the pending names up, and move the known features of the rows to the result."""
        cdef int32_t* ids = <int32_t*>self.ids.extend(self.pending.count * sizeof(int32_t))
        cdef int32_t* row = <int32_t*>self.rows.data
        cdef const Request* requests = <Request*>self.requests.data
        cdef Py_ssize_t i, k, n_templates = self.readings.size()
        cdef int32_t id
        PyErr_CheckSignals()
        self.plan.vocabulary.resolve(self.pending, ids, self.grow)
        for i in range(self.pending.count):
            row[requests[i].position] = ids[i]
            requests[i].remembered[0] = ids[i] + MEMO_SHIFT

        cdef int32_t* out = <int32_t*>self.indices.extend(self.rows.size)
        for _ in range(self.n_rows):
            for k in range(n_templates):
                out[0] = id = row[k]
                out += id != ABSENT
            row += n_templates
            self.indptr.put_int64(out - <int32_t*>self.indices.data)
        self.indices.size = <char*>out - self.indices.data
        self.pending.clear()
        self.n_rows = self.rows.size = self.requests.size = self.ids.size = 0
        return 0


cdef inline int32_t* find_run(
    Cursor* cursor, Stream stream, uint32_t mask, Py_ssize_t place, Py_ssize_t start, Py_ssize_t end
) noexcept:
    """The memo of the run from `place`: that of a recent equal run, or a blank one."""
    cdef int32_t[LONGEST_RUN] spellings
    cdef uint32_t hash = 0
    cdef int i
    for i in range(stream.length):
        spellings[i] = cursor.spellings[code_at(cursor.codes, place + i, start, end)]
        hash = (hash + spellings[i]) * 0x9E3779B1U
    cdef Run* run = cursor.recent + ((hash >> 16) & mask)
    cdef bint is_new = run.memo == NULL
    for i in range(stream.length):
        is_new |= run.spellings[i] != spellings[i]
        run.spellings[i] = spellings[i]
    if is_new:
        run.memo = <int32_t*>memset(cursor.blank, 0, stream.memo_size * sizeof(int32_t))
        cursor.blank += stream.memo_size
    return run.memo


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
