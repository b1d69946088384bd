# cython: boundscheck=False, cdivision=True
"""The feature values of a page's candidates, in terms that carry from one site to another."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, uint64_t

from crsklearn._documents.source cimport Source
from crsklearn._native.vector cimport vector
from crsklearn.trees._text_features cimport ValueWriter, grade, is_digit, pack, shape_of, words_of
from crsklearn.trees.select._candidates cimport (
    BLOCK, ELEMENT, LEAF, LINE, PIECE, RUN, WITH_PIECES, CandidateTexts, Span, Text
)
from crsklearn.trees.select._groups cimport Grouping
from crsklearn.trees.select._nodes cimport LONGEST_NAME, Node

COLUMNS = (
    "text", "word1", "word2", "word-1", "pattern", "char1", "char-1", "length", "n_commas",
    "kind", "form", "n_texts", "links", "tag", "inner_tag", "parent_tag", "grandparent_tag", "node",
    "parent", "grandparent", "path", "index", "parent_index", "before", "after", "from_h1",
    "progress", "group_spread", "group_in_meta", "parent_links", "n_copies", "nth_copy", "in_meta",
    "in_title",
)

# The `COLUMNS` of a candidate.
cdef struct Cells:
    int32_t text, word1, word2, last_word, pattern, first_char, last_char, length, n_commas
    int32_t kind, form, n_texts, links, tag, inner_tag, parent_tag, grandparent_tag, node
    int32_t parent, grandparent, path, index, parent_index, before, after, from_h1
    int32_t progress, group_spread, group_in_meta, parent_links, n_copies, nth_copy, in_meta
    int32_t in_title


# The families of values that a candidate or a node has any number of.
cdef enum Bag:
    WORD, TOKEN, INNER_TOKEN, PARENT_TOKEN, HEADING, WORD_BEFORE, COPY, PAGE, ANCESTOR
    LENGTH, GROUP_LENGTH, PARENT_LINKS, TITLE_WORDS, PROSE_BEFORE, LEAD, ROWS
    TRIGRAM, SHAPE_TRIGRAM, N_DIGITS, DIGITS, N_WORDS, OF_TITLE, IS_HEADING, FROM_HEADING

BAGS = {
    WORD: "word", TOKEN: "attribute", INNER_TOKEN: "inner_attribute", COPY: "also_in",
    PARENT_TOKEN: "parent_attribute", HEADING: "heading_word", WORD_BEFORE: "word_before",
    PAGE: "page_has",
    ANCESTOR: "within", LENGTH: "length_from", GROUP_LENGTH: "group_length_from",
    PARENT_LINKS: "parent_links_from", TITLE_WORDS: "title_words_in_group_over",
    PROSE_BEFORE: "prose_since_h1_from", LEAD: "times_prose_since_h1_from", ROWS: "rows",
    TRIGRAM: "trigram", SHAPE_TRIGRAM: "shape_trigram", N_DIGITS: "n_digits", N_WORDS: "n_words",
    DIGITS: "digits", OF_TITLE: "words_of_title", IS_HEADING: "heading",
    FROM_HEADING: "from_heading",
}
ROWS_BAG = ROWS

cdef enum:
    LONGEST_TITLE = 2000
    MOST_WORDS = 12
    LONGEST_PATTERN = 6
    MOST_COPIES = 6
    N_TITLE_WORDS = 8
    MOST_PAGE_WORDS = 2000
    LAST_STEP = 640
    OPENING = 24  # characters, which tell that two texts start alike
    PROSE = 60  # a text of so many characters outside a link reads like prose

cdef tuple STEPS = tuple(map(str, range(LAST_STEP + 1)))
cdef list NEGATIVE = ["-" + each for each in STEPS]
cdef dict FORM_NAMES = {
    LEAF: "leaf", LINE: "line", BLOCK: "block", ELEMENT: "element", PIECE: "piece", RUN: "run"
}
cdef list FORMS = [
    " ".join([name for bit, name in FORM_NAMES.items() if form & bit])
    for form in range(RUN + 1)
]


cdef struct Amount:
    int n_characters  # of the texts within a node
    int n_linked


cdef struct Group:
    int size
    int n_characters
    int parent  # of its latest candidate
    int n_parents
    bint is_in_meta
    int start  # of its first candidate
    int title_words  # a bit for each that its prose has


@cython.final
cdef class CandidateDescriptions:
    """The feature values of a page's candidates and nodes.

    A node has only what its ancestors lack, so a candidate is described by its own values and
    those of all nodes above it. Both are described in parts, each of which gives the values that it
    has spelled, and then arrays of indices into those.
    """

    cdef ValueWriter writer  # of the current part
    cdef bint describes_page
    cdef Grouping grouping
    cdef CandidateTexts candidates
    cdef Source source
    cdef const Node* nodes
    cdef vector[Amount] amounts  # by node
    cdef vector[Group] groups
    cdef vector[char] is_in_meta  # by candidate
    cdef list names, tokens  # by node
    cdef dict paths  # by a node's `path`: the last few names of that
    cdef frozenset heading_tags
    cdef list heading, next_heading  # their first words
    cdef int heading_end  # of the next
    cdef str title
    cdef list title_words  # the longest of the first main heading, or else of the title
    cdef Span h1
    cdef vector[int] prose_before  # by part: the characters of prose up to it

    def __init__(self, CandidateTexts candidates, Grouping grouping not None, bint describes_page):
        self.candidates, self.source, self.grouping = candidates, candidates.source, grouping
        self.nodes, self.names = candidates.named.nodes.data(), candidates.named.names
        self.tokens, self.paths, self.describes_page = grouping.tokens, {}, describes_page
        self.heading = self.next_heading = []
        self.heading_tags = frozenset(self.source.semantics.headings)
        self.measure_nodes()
        self.find_title()
        self.measure_groups()

    def of_candidates(self, int first, int end):
        """Give the `COLUMNS` of the next candidates, and their bags. Owners count from `first`."""
        cells = np.empty((end - first, len(COLUMNS)), np.int32)
        cdef int32_t[:, ::1] table = cells
        cdef int candidate
        self.writer = ValueWriter()
        if self.describes_page and first == 0:
            self.describe_page()
        for candidate in range(first, end):
            self.describe_candidate(candidate, <Cells*>&table[candidate - first, 0])
        owners, bagged = self.writer.take_bags()
        return self.writer.spelled, cells, owners - np.array([first, 0], np.int32), bagged

    def of_nodes(self):
        self.writer = ValueWriter()
        self.describe_nodes()
        return self.writer.spelled, *self.writer.take_bags()

    cdef int measure_nodes(self) except -1:
        cdef int index, n_prose
        cdef Text text
        self.amounts.resize(len(self.names))
        self.prose_before.push_back(0)
        for text in self.candidates.texts:
            n_prose = text.length * (text.length >= PROSE and not text.is_linked)
            self.prose_before.resize(text.part + 1, self.prose_before.back())
            self.prose_before.push_back(self.prose_before.back() + n_prose)
            self.amounts[text.node].n_characters += text.length
            self.amounts[text.node].n_linked += text.length * text.is_linked
        self.prose_before.resize(len(self.candidates.parts) + 1, self.prose_before.back())
        for index in range(len(self.names) - 1, 0, -1):
            self.amounts[self.nodes[index].parent].n_characters += self.amounts[index].n_characters
            self.amounts[self.nodes[index].parent].n_linked += self.amounts[index].n_linked
        return 0

    cdef int find_title(self) except -1:
        cdef int candidate
        cdef str h1 = ""
        self.title, semantics = "", self.source.semantics
        main_heading, title = semantics.headings[:1], semantics.title
        for candidate in range(self.candidates.spans.size() - 1, 0, -1):
            tag = self.source.tags[self.source.nodes[candidate]]
            if tag in main_heading:
                self.h1, h1 = self.candidates.spans[candidate], self.source.texts[candidate]
            elif tag == title:
                self.title = self.source.texts[candidate][:LONGEST_TITLE]
        words = dict.fromkeys(words_of(h1 or self.title, 20))
        self.title_words = sorted(words, key=len)[-N_TITLE_WORDS:]
        return 0

    cdef int measure_groups(self) except -1:
        cdef int candidate, number, parent
        cdef set openings = self.meta_openings()
        cdef Span span
        cdef Group* group
        for candidate in range(self.candidates.spans.size()):
            span, text = self.candidates.spans[candidate], self.source.texts[candidate]
            number, parent = self.grouping.rows[candidate].group, self.nodes[span.outer].parent
            self.is_in_meta.push_back(text[:OPENING] in openings)
            self.groups.resize(max(self.groups.size(), <size_t>number + 1))
            group = &self.groups[number]
            group.start = group.start if group.size else span.start
            group.title_words |= self.title_words_in(text)
            group.n_parents += group.size == 0 or parent != group.parent
            group.size, group.parent = group.size + 1, parent
            group.n_characters += len(text) - span.n_linked
            group.is_in_meta |= self.is_in_meta.back()
        return 0

    cdef int title_words_in(self, str text) except -1:
        cdef int index, bits = 0
        if len(text) >= PROSE:
            text = text.lower()
            for index in range(len(self.title_words)):
                bits |= (<str>self.title_words[index] in text) << index
        return bits

    cdef set meta_openings(self):
        """A page often repeats its title and the start of its text in a summary."""
        summary_tag, summary_name = self.source.semantics.summary or (None, None)
        return {
            value.strip()[:OPENING]
            for tag, attributes in zip(self.source.tags, self.source.attributes)
            if tag == summary_tag
            for name, value in attributes
            if name == summary_name
        }

    cdef int describe_page(self) except -1:
        """Give candidate 0 the page's short texts and tokens, from which to choose constants."""
        cdef list texts = [t.lower() for t in self.grouping.firsts if len(t) <= LONGEST_NAME]
        cdef list tokens = [token for of_node in self.tokens for token in of_node or ()]
        for value in list(dict.fromkeys(texts + tokens))[:MOST_PAGE_WORDS]:
            self.bag(0, PAGE, value)
        return 0

    cdef int describe_candidate(self, int candidate, Cells* cells) except -1:
        cdef Span span = self.candidates.spans[candidate]
        cdef str text = self.source.texts[candidate], title = self.title
        cdef str before = whole_text(self.candidates.text_before(candidate))
        cdef list words = words_of(text, MOST_WORDS)
        cdef bint is_heading = self.source.tags[span.outer] in self.heading_tags
        cdef ValueWriter writer = self.writer
        if span.start >= self.heading_end:
            self.heading = self.next_heading
        self.describe_text(candidate, text, words, cells)
        if self.candidates.kinds & WITH_PIECES:
            self.describe_spelling(candidate, text)
            self.describe_as_heading(candidate, words, span, is_heading)
        self.describe_markup(candidate, span, cells)
        cells.before = writer.share(before)
        cells.after = writer.share(whole_text(self.candidates.text_after(candidate)))
        cells.from_h1 = self.signed_magnitude((span.start - self.h1.start) // 2)
        cells.progress = writer.numeral(10 * span.start // (len(self.candidates.parts) + 1))
        self.describe_surroundings(candidate, span, cells)
        self.describe_copies(candidate, cells)
        cells.in_title = writer.numeral((text in title) + title.startswith(text) + (text == title))
        if span.first_text >= 0:
            self.describe_lead(candidate)
            for word in self.heading:
                self.bag(candidate, HEADING, word)
            if span.form & ELEMENT and is_heading:
                self.next_heading, self.heading_end = words[:4], span.end
        for word in words_of(before, 4):
            self.bag(candidate, WORD_BEFORE, word)
        return 0

    cdef int describe_text(self, int candidate, str text, list words, Cells* cells) except -1:
        cdef ValueWriter writer = self.writer
        cdef list last = words_of(text[-20:], 20) if len(words) == MOST_WORDS else words
        cdef Py_ssize_t length = len(text)
        cells.text = writer.share(whole_text(text))
        cells.word1 = writer.share(words[0] if words else "")
        cells.word2 = writer.share(words[1] if len(words) > 1 else "")
        cells.last_word = writer.share(last[-1] if last else "")
        cells.pattern = writer.shape(text, 0, length, True, LONGEST_PATTERN)
        cells.first_char = writer.shape(text, 0, min(length, 1), True)
        cells.last_char = writer.shape(text, max(length - 1, 0), length, True)
        cells.length, cells.n_commas = self.magnitude(length // 4), self.magnitude(text.count(","))
        for word in words:
            self.bag(candidate, WORD, word)
        return 0

    cdef int describe_spelling(self, int candidate, str text) except -1:
        cdef int at, n_digits = 0, n_read = min(len(text), 100)
        for at in range(n_read):
            n_digits += is_digit(text[at])
        self.bag_trigrams(candidate, TRIGRAM, text[:OPENING].lower())
        self.bag_trigrams(candidate, SHAPE_TRIGRAM, shape_of(text, True))
        self.writer.bag(candidate, N_DIGITS, self.writer.numeral(min(n_digits, 14)))
        self.bag(candidate, DIGITS, share(percent(n_digits, n_read)))
        return self.writer.bag(candidate, N_WORDS, self.magnitude(text.count(" ") + 1))

    cdef int bag_trigrams(self, int candidate, Bag bag, str text) except -1:
        """Add each distinct one of a short text between spaces, with "9" for every digit."""
        cdef Py_UCS4[2 * OPENING + 2] padded  # lower case may double a letter
        cdef uint64_t[2 * OPENING] trigrams
        cdef int at, earlier, size = min(len(text), 2 * OPENING)
        cdef Py_UCS4 each
        padded[0] = padded[size + 1] = " "
        for at in range(size):
            each = text[at]
            padded[at + 1] = <Py_UCS4>"9" if is_digit(each) and each.isdecimal() else each
        for at in range(size):
            trigrams[at] = pack(padded + at)
            for earlier in range(at):
                if trigrams[earlier] == trigrams[at]:
                    break
            else:
                self.writer.bag(candidate, bag, self.writer.characters(padded + at, 3))
        return 0

    cdef int describe_as_heading(
        self, int candidate, list words, Span span, bint is_heading
    ) except -1:
        cdef set title = self.candidates.title_words
        cdef int heading = self.candidates.heading
        cdef int n_of_title = sum([word in title for word in words if word != "9"])
        if 2 * n_of_title > len(words):
            self.bag_steps(candidate, OF_TITLE, 1 + 4.0 * n_of_title / len(title), 1)
        if is_heading:
            self.bag(candidate, IS_HEADING, "any")
        if heading >= 0 and span.start < span.end:
            self.writer.bag(candidate, FROM_HEADING, self.signed_magnitude(span.start - heading))
        if span.start == heading == span.end - 1:  # twice, to outvote the many spellings
            self.bag(candidate, IS_HEADING, "main")
            self.bag(candidate, IS_HEADING, "main")
        return 0

    cdef int describe_markup(self, int candidate, Span span, Cells* cells) except -1:
        cdef int inner = span.inner, node = span.outer
        cdef int parent = self.nodes[node].parent, grandparent = self.nodes[parent].parent
        cdef list tags = self.source.tags, names = self.names
        cdef ValueWriter writer = self.writer
        if (path := self.paths.get(self.nodes[node].path)) is None:
            great = self.nodes[grandparent].parent
            path = f"{names[great]}/{names[grandparent]}/{names[parent]}/{names[node]}"
            self.paths[self.nodes[node].path] = path
        cells.kind = writer.share(self.source.kinds[candidate])
        cells.form = writer.share(FORMS[span.form])
        cells.n_texts = self.magnitude(span.end - span.start)
        cells.links = writer.share(share(percent(span.n_linked, len(self.source.texts[candidate]))))
        cells.tag, cells.inner_tag = writer.share(tags[node]), writer.share(tags[inner])
        cells.parent_tag = writer.share(tags[parent])
        cells.grandparent_tag = writer.share(tags[grandparent])
        cells.node, cells.parent = writer.share(names[node]), writer.share(names[parent])
        cells.grandparent = writer.share(names[grandparent])
        cells.path = writer.share(path)
        cells.index = writer.numeral(min(self.nodes[node].index, 8))
        cells.parent_index = writer.numeral(min(self.nodes[parent].index, 8))
        for token in <tuple>self.tokens[node]:
            self.bag(candidate, TOKEN, token)
        for token in <tuple>self.tokens[parent]:
            self.bag(candidate, PARENT_TOKEN, token)
        if inner != node:
            for token in <tuple>self.tokens[inner]:
                self.bag(candidate, INNER_TOKEN, token)
        return 0

    cdef int describe_surroundings(self, int candidate, Span span, Cells* cells) except -1:
        """A group's share of the page is left out: long comments would beat a short article."""
        cdef Group group = self.groups[self.grouping.rows[candidate].group]
        cdef Amount parent = self.amounts[self.nodes[span.outer].parent]
        cdef double in_links = percent(parent.n_linked, parent.n_characters)
        cells.group_spread = self.writer.share(share(percent(group.n_parents - 1, group.size - 1)))
        cells.group_in_meta = self.writer.numeral(group.is_in_meta)
        cells.parent_links = self.writer.share(share(in_links))
        self.bag_steps(candidate, LENGTH, len(self.source.texts[candidate]) - span.n_linked, 10)
        self.bag_steps(candidate, GROUP_LENGTH, group.n_characters / group.size, 10)
        self.bag_steps(candidate, PARENT_LINKS, in_links, 5)
        return 0

    cdef int describe_lead(self, int candidate) except -1:
        """The text that a page is about shares words with its title, and soon follows it."""
        cdef Group group = self.groups[self.grouping.rows[candidate].group]
        cdef int index, n_words = 0
        for index in range(N_TITLE_WORDS):
            if group.title_words >> index & 1:
                self.bag(candidate, TITLE_WORDS, STEPS[n_words])
                n_words += 1
        if group.start < self.h1.end:
            return self.bag(candidate, PROSE_BEFORE, "before")
        cdef int between = self.prose_before[group.start] - self.prose_before[self.h1.end]
        self.bag_steps(candidate, PROSE_BEFORE, between / 10, 10)
        if group.n_characters >= 2 * PROSE:
            self.bag_steps(candidate, LEAD, min(group.n_characters / max(between, 1), 8), 1)
        return 0

    cdef int bag_steps(self, int candidate, Bag bag, double amount, int least) except -1:
        """Add a value for each doubling from `least` on, so that greater amounts share those."""
        cdef int step = least
        while step <= min(amount, LAST_STEP):
            self.bag(candidate, bag, STEPS[step])
            step *= 2
        return 0

    cdef int describe_copies(self, int candidate, Cells* cells) except -1:
        cdef int other = self.grouping.rows[candidate].text
        cdef int n_copies = self.grouping.copies[other].count
        cdef Span* span
        cells.n_copies = self.magnitude(n_copies)
        cells.nth_copy = self.writer.numeral(candidate != other)
        cells.in_meta = self.writer.numeral(self.is_in_meta[candidate])
        for _ in range(min(n_copies, MOST_COPIES)):
            if other != candidate:
                span = &self.candidates.spans[other]
                names = self.names if span.first_text < 0 else self.source.tags
                self.bag(candidate, COPY, (<list>names)[span.inner])
            other = self.grouping.copies[other].next
        return 0

    cdef int describe_nodes(self) except -1:
        cdef set inherited = set()
        cdef list open_nodes = [], added
        cdef int node
        for node in range(1, len(self.names)):
            if self.tokens[node] is None:
                continue
            while open_nodes and open_nodes[-1][0] != self.nodes[node].parent:
                inherited.difference_update(open_nodes.pop()[1])
            added = [token for token in <tuple>self.tokens[node] if token not in inherited]
            inherited.update(added)
            open_nodes.append((node, added))
            for token in added:
                self.bag(node, ANCESTOR, token)
        return 0

    cdef inline int bag(self, int owner, Bag bag, str value) except -1:
        return self.writer.bag(owner, bag, self.writer.share(value))

    cdef inline int magnitude(self, Py_ssize_t size) except -1:
        return self.writer.numeral(grade(size))

    cdef int signed_magnitude(self, int size) except -1:
        return self.magnitude(size) if size >= 0 else self.writer.share(NEGATIVE[grade(-size)])


cdef inline str whole_text(str text):
    return text.lower() if len(text) <= LONGEST_NAME else "\0"


cdef tuple SHARES = ("0", "<2%", "<5%", "<10%", "<20%", "<35%", "<50%", "<70%", "<90%", "all")
cdef int[8] PERCENTAGES = [2, 5, 10, 20, 35, 50, 70, 90]


cdef inline double percent(double part, double whole):
    return 100 * part / max(whole, 1)


cdef str share(double percentage):
    cdef int index = 0
    if percentage <= 0:
        return SHARES[0]
    while index < 8 and percentage >= PERCENTAGES[index]:
        index += 1
    return SHARES[index + 1]
