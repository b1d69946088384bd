# cython: boundscheck=False, cdivision=True
"""The atoms that describe a page's runs, in terms that carry from one site to another."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t

from crsklearn._engine.model.keys cimport Key, KeyTable
from crsklearn._native.vector cimport vector
from crsklearn.trees._text_features cimport magnitude, shape
from crsklearn.trees.select._words cimport (
    LONGEST_ATOM, MOST_MARKS, marks_of_tag, read_attribute, words_of
)
from crsklearn.trees.select._candidates cimport BLOCK, ELEMENT, LEAF, LINE, Runs, Span, Text
from crsklearn._documents.source cimport Source

from crsklearn._documents.source import TEXT

COLUMNS = (
    "text", "word1", "word2", "word-1", "pattern", "char1", "char-1", "length", "n_commas",
    "kind", "form", "n_texts", "links", "tag", "inner_tag", "parent_tag", "grandparent_tag", "node",
    "parent", "grandparent", "path", "index", "parent_index", "before", "after", "from_h1",
    "progress", "group_spread", "group_in_meta", "parent_links", "n_copies", "nth_copy", "in_meta",
    "in_title",
)

# The families of atoms that a run or a node has any number of.
cdef enum Bag:
    WORD, MARK, INNER_MARK, PARENT_MARK, HEADING, WORD_BEFORE, COPY, PAGE, ANCESTOR
    LENGTH, GROUP_LENGTH, PARENT_LINKS, TITLE_WORDS, PROSE_BEFORE, LEAD

BAGS = {
    WORD: "word", MARK: "mark", INNER_MARK: "inner_mark", PARENT_MARK: "parent_mark",
    HEADING: "heading_word", WORD_BEFORE: "word_before", COPY: "also_in", PAGE: "page_has",
    ANCESTOR: "within", LENGTH: "length_from", GROUP_LENGTH: "group_length_from",
    PARENT_LINKS: "parent_links_from", TITLE_WORDS: "title_words_in_group_over",
    PROSE_BEFORE: "prose_since_h1_from", LEAD: "times_prose_since_h1_from",
}

cdef enum:
    LONGEST_TITLE = 2000
    MOST_WORDS = 12
    MOST_COPIES = 6
    N_TITLE_WORDS = 8
    MOST_PAGE_WORDS = 2000
    LAST_STEP = 640
    OPENING = 24  # characters, which tell that two texts start alike
    PROSE = 60  # a text of so many characters outside a link reads like prose

#: Their values are content or styling, and do not say what an element is.
cdef frozenset UNMARKED = frozenset(
    "alt content d datetime href onclick sizes src srcset style title value".split()
)
cdef frozenset HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
cdef tuple STEPS = tuple(map(str, range(LAST_STEP + 1)))
cdef tuple SMALL = tuple(map(str, range(65)))
cdef dict FORM_NAMES = {LEAF: "leaf", LINE: "line", BLOCK: "block", ELEMENT: "element"}
cdef list FORMS = [
    " ".join([name for bit, name in FORM_NAMES.items() if form & bit])
    for form in range(2 * ELEMENT)
]


cdef struct Node:
    int parent
    bint is_used  # whether it holds a run
    int index  # among its siblings of one tag
    int name
    int path  # numbers the names of the nodes from the root to it, like `tag_path` their tags
    int tag_path
    int n_characters  # of the texts within it, like the next
    int n_linked


cdef struct Group:
    int size
    int n_characters
    int parent  # of its latest run
    int n_parents
    bint is_in_meta
    int start  # of its first run
    int title_words  # a bit for each that its prose has


@cython.final
cdef class RunAtoms:
    """The atoms of a page's runs and nodes.

    `atoms` has the `COLUMNS` of each run, and then the bagged atoms of the runs and of the nodes,
    each with a (run or node, bag) row in `run_owners` or `node_owners`. A node has only what its
    ancestors lack, so a run is described by its own atoms and those of all nodes above it.

    A group is the runs of one kind and form whose elements have the same names from the root on.
    """

    cdef readonly list atoms
    cdef readonly object run_owners, node_owners
    cdef readonly object table  # a row for each run, as `selection/_lists.pxd` has it
    cdef Runs runs
    cdef Source source
    cdef vector[Node] nodes
    cdef vector[Group] groups
    cdef vector[int] group_of  # by run
    cdef vector[char] is_in_meta  # by run
    cdef vector[int32_t] owners
    cdef list bagged
    cdef list names, marks, paths  # by node
    cdef dict copies  # the runs of each text
    cdef str title
    cdef list title_words  # the longest of the first <h1>, or else of the title
    cdef Span h1
    cdef vector[int] prose_before  # by part: the characters of prose up to it

    def __init__(self, Runs runs not None, bint describes_page):
        self.runs, self.source = runs, runs.source
        self.atoms, self.bagged = [], []
        self.measure_nodes()
        self.name_nodes()
        self.find_title()
        self.find_groups()
        if describes_page:
            self.describe_page()
        self.describe_runs()
        self.run_owners = self.take_owners()
        self.describe_nodes()
        self.node_owners = self.take_owners()
        self.atoms += self.bagged

    cdef int measure_nodes(self) except -1:
        cdef int index, n_prose
        cdef Node* node
        cdef Node* parent
        cdef Text text
        self.nodes.resize(len(self.source.tags))
        for index in self.source.nodes:
            self.nodes[index].is_used = True
        self.prose_before.push_back(0)
        for text in self.runs.texts:
            node = &self.nodes[text.node]
            n_prose = text.length * (text.length >= PROSE and not text.is_linked)
            self.prose_before.resize(text.part + 1, self.prose_before.back())
            self.prose_before.push_back(self.prose_before.back() + n_prose)
            node.n_characters += text.length
            node.n_linked += text.length * text.is_linked
        self.prose_before.resize(len(self.runs.parts) + 1, self.prose_before.back())
        for index in range(self.nodes.size() - 1, 0, -1):
            node = &self.nodes[index]
            node.parent = self.source.parents[index]
            parent = &self.nodes[node.parent]
            parent.is_used |= node.is_used
            parent.n_characters += node.n_characters
            parent.n_linked += node.n_linked
        return 0

    cdef int name_nodes(self) except -1:
        cdef dict known = {}, numbers = {}
        cdef KeyTable paths = KeyTable(), tag_paths = KeyTable(), siblings = KeyTable()
        cdef vector[int] n_siblings
        cdef int index, tag_number, family
        cdef Node* node
        cdef str name
        cdef tuple marks, pair, found
        self.names = [""] * self.nodes.size()
        self.marks = [()] * self.nodes.size()
        self.paths = [None] * self.nodes.size()
        for index in range(self.nodes.size()):
            node = &self.nodes[index]
            if not node.is_used:
                continue
            name = self.source.tags[index]
            if (marks := known.get(name)) is None:
                marks = known[name] = marks_of_tag(name)
            tag_number = numbers.setdefault(name, len(numbers))
            for pair in <list>self.source.attributes[index]:
                if pair[0] in UNMARKED:
                    continue
                if (found := known.get(pair)) is None:
                    found = known[pair] = read_attribute(pair[0], pair[1])
                name, marks = name + <str>found[0], marks + <tuple>found[1]
            self.names[index], self.marks[index] = name, marks[:2 * MOST_MARKS]
            node.tag_path = number(tag_paths, self.nodes[node.parent].tag_path, tag_number)
            node.name = numbers.setdefault(name, len(numbers))
            node.path = number(paths, self.nodes[node.parent].path, node.name)
            family = number(siblings, node.parent, tag_number)
            n_siblings.resize(siblings.size)
            node.index = n_siblings[family]
            n_siblings[family] += 1
        return 0

    cdef int find_title(self) except -1:
        cdef int run
        cdef str h1 = ""
        self.title = ""
        for run in range(self.runs.spans.size() - 1, 0, -1):
            tag = self.source.tags[self.source.nodes[run]]
            if tag == "h1":
                self.h1, h1 = self.runs.spans[run], self.source.texts[run]
            elif tag == "title":
                self.title = self.source.texts[run][:LONGEST_TITLE]
        words = dict.fromkeys(words_of(h1 or self.title, 20))
        self.title_words = sorted(words, key=len)[-N_TITLE_WORDS:]
        return 0

    cdef int find_groups(self) except -1:
        cdef int run, kind, level, n_runs = self.runs.spans.size()
        cdef int32_t[:, ::1] table = np.empty((n_runs, 9), np.int32)
        cdef KeyTable groups = KeyTable()
        cdef dict kinds = {}
        cdef set openings = self.meta_openings()
        cdef Span span
        cdef Node node
        cdef Group* group
        cdef list copies
        self.copies = {}
        for run in range(n_runs):
            span, text = self.runs.spans[run], self.source.texts[run]
            node = self.nodes[span.outer]
            kind = kinds.setdefault(self.source.kinds[run], len(kinds))
            # A line that is only a part of its element is another thing than a part of a line.
            level = ELEMENT if span.form & ELEMENT else span.form & LINE or span.form & BLOCK
            self.group_of.push_back(number(groups, node.path, kind, level))
            self.is_in_meta.push_back(text[:OPENING] in openings)
            self.groups.resize(groups.size)
            group = &self.groups[self.group_of.back()]
            group.start = group.start if group.size else span.start
            group.title_words |= self.title_words_in(text)
            group.n_parents += group.size == 0 or node.parent != group.parent
            group.size, group.parent = group.size + 1, node.parent
            group.n_characters += len(text) - span.n_linked
            group.is_in_meta |= self.is_in_meta.back()
            copies = self.copies.setdefault(text, [])
            copies.append(run)
            table[run, 0], table[run, 1], table[run, 2] = span.start, span.end, span.outer
            table[run, 3], table[run, 4] = self.source.nodes[run], self.group_of.back()
            table[run, 5], table[run, 6] = node.tag_path, kind
            table[run, 7], table[run, 8] = copies[0], node.name
        self.table = np.asarray(table)
        return 0

    cdef int title_words_in(self, str text) except -1:
        cdef int index, bits = 0
        if len(text) >= PROSE:
            text = text.lower()
            for index in range(len(self.title_words)):
                bits |= (<str>self.title_words[index] in text) << index
        return bits

    cdef set meta_openings(self):
        """A page often repeats its title and the start of its text in <meta>."""
        return {
            value.strip()[:OPENING]
            for tag, attributes in zip(self.source.tags, self.source.attributes)
            if tag == "meta"
            for name, value in attributes
            if name == "content"
        }

    cdef int describe_page(self) except -1:
        """Give run 0 the page's short texts and its marks, from which to choose constants."""
        cdef list texts = [text.lower() for text in self.copies if len(text) <= LONGEST_ATOM]
        cdef list marks = [mark for of_node in self.marks for mark in of_node]
        for atom in list(dict.fromkeys(texts + marks))[:MOST_PAGE_WORDS]:
            self.bag(0, PAGE, atom)
        return 0

    cdef int describe_runs(self) except -1:
        cdef int run, n_parts = len(self.runs.parts), heading_end = 0
        cdef list parts = self.runs.parts, heading = [], next_heading = []
        cdef str title = self.title, text, before
        cdef Span span
        for run in range(self.runs.spans.size()):
            span, text = self.runs.spans[run], self.source.texts[run]
            before = text_atom(parts[span.start - 1]) if span.start else ""
            if span.start >= heading_end:
                heading = next_heading
            self.describe_text(run, text)
            self.describe_markup(run, span)
            self.atoms += (
                before,
                text_atom(parts[span.end]) if span.end < n_parts else "",
                signed_magnitude((span.start - self.h1.start) // 2),
                SMALL[10 * span.start // (n_parts + 1)],
            )
            self.describe_surroundings(run, span)
            self.describe_copies(run, text)
            self.atoms.append(SMALL[(text in title) + title.startswith(text) + (text == title)])
            if self.source.kinds[run] == TEXT:
                self.describe_lead(run)
                for word in heading:
                    self.bag(run, HEADING, word)
                if span.form & ELEMENT and self.source.tags[span.outer] in HEADINGS:
                    next_heading, heading_end = words_of(text, 4), span.end
            for word in words_of(before, 4):
                self.bag(run, WORD_BEFORE, word)
        return 0

    cdef int describe_text(self, int run, str text) except -1:
        cdef list words = words_of(text, MOST_WORDS), last = words
        if len(words) == MOST_WORDS:
            last = words_of(text[-20:], 20)
        self.atoms += (
            text_atom(text),
            words[0] if words else "",
            words[1] if len(words) > 1 else "",
            last[-1] if last else "",
            shape(text, True)[:6],
            shape(text[:1], True),
            shape(text[-1:], True),
            magnitude(len(text) // 4),
            magnitude(text.count(",")),
        )
        for word in words:
            self.bag(run, WORD, word)
        return 0

    cdef int describe_markup(self, int run, Span span) except -1:
        cdef int inner = self.source.nodes[run], node = span.outer
        cdef int parent = self.nodes[node].parent, grandparent = self.nodes[parent].parent
        cdef list tags = self.source.tags, names = self.names
        if self.paths[node] is None:
            great = self.nodes[grandparent].parent
            self.paths[node] = f"{names[great]}/{names[grandparent]}/{names[parent]}/{names[node]}"
        self.atoms += (
            self.source.kinds[run],
            FORMS[span.form],
            magnitude(span.end - span.start),
            share(percent(span.n_linked, len(self.source.texts[run]))),
            tags[node],
            tags[inner],
            tags[parent],
            tags[grandparent],
            names[node],
            names[parent],
            names[grandparent],
            self.paths[node],
            SMALL[min(self.nodes[node].index, 8)],
            SMALL[min(self.nodes[parent].index, 8)],
        )
        for mark in <tuple>self.marks[node]:
            self.bag(run, MARK, mark)
        for mark in <tuple>self.marks[parent]:
            self.bag(run, PARENT_MARK, mark)
        if inner != node:
            for mark in <tuple>self.marks[inner]:
                self.bag(run, INNER_MARK, mark)
        return 0

    cdef int describe_surroundings(self, int run, Span span) except -1:
        """A group's share of the page is left out: long comments would beat a short article."""
        cdef Group group = self.groups[self.group_of[run]]
        cdef Node parent = self.nodes[self.nodes[span.outer].parent]
        cdef double in_links = percent(parent.n_linked, parent.n_characters)
        self.atoms += (
            share(percent(group.n_parents - 1, group.size - 1)),
            SMALL[group.is_in_meta],
            share(in_links),
        )
        self.bag_steps(run, LENGTH, len(self.source.texts[run]) - span.n_linked, 10)
        self.bag_steps(run, GROUP_LENGTH, group.n_characters / group.size, 10)
        self.bag_steps(run, PARENT_LINKS, in_links, 5)
        return 0

    cdef int describe_lead(self, int run) except -1:
        """The text that a page is about shares words with its title, and soon follows it."""
        cdef Group group = self.groups[self.group_of[run]]
        cdef int index, n_words = 0
        for index in range(N_TITLE_WORDS):
            if group.title_words >> index & 1:
                self.bag(run, TITLE_WORDS, SMALL[n_words])
                n_words += 1
        if group.start < self.h1.end:
            return self.bag(run, PROSE_BEFORE, "before")
        cdef int between = self.prose_before[group.start] - self.prose_before[self.h1.end]
        self.bag_steps(run, PROSE_BEFORE, between / 10, 10)
        if group.n_characters >= 2 * PROSE:
            self.bag_steps(run, LEAD, min(group.n_characters / max(between, 1), 8), 1)
        return 0

    cdef int bag_steps(self, int run, Bag bag, double amount, int least) except -1:
        """Add an atom for each doubling from `least` on, so that greater amounts share those."""
        cdef int step = least
        while step <= min(amount, LAST_STEP):
            self.bag(run, bag, STEPS[step])
            step *= 2
        return 0

    cdef int describe_copies(self, int run, str text) except -1:
        cdef list copies = self.copies[text]
        cdef int other, node
        self.atoms += (magnitude(len(copies)), SMALL[run != copies[0]], SMALL[self.is_in_meta[run]])
        for other in copies[:MOST_COPIES] if len(copies) > 1 else ():
            if other != run:
                node = self.source.nodes[other]
                is_text = self.source.kinds[other] == TEXT
                self.bag(run, COPY, (self.source.tags if is_text else self.names)[node])
        return 0

    cdef int describe_nodes(self) except -1:
        cdef set inherited = set()
        cdef list open_nodes = [], added
        cdef int node
        for node in range(1, self.nodes.size()):
            if not self.nodes[node].is_used:
                continue
            while open_nodes and open_nodes[-1][0] != self.nodes[node].parent:
                inherited.difference_update(open_nodes.pop()[1])
            added = [mark for mark in <tuple>self.marks[node] if mark not in inherited]
            inherited.update(added)
            open_nodes.append((node, added))
            for mark in added:
                self.bag(node, ANCESTOR, mark)
        return 0

    cdef int bag(self, int owner, Bag bag, str atom) except -1:
        self.bagged.append(atom)
        self.owners.push_back(owner)
        self.owners.push_back(bag)
        return 0

    cdef object take_owners(self):
        owners = <int32_t[:self.owners.size()]>self.owners.data() if self.owners.size() else ()
        owners = np.array(owners, np.int32).reshape(-1, 2)
        self.owners.clear()
        return owners


cdef inline str text_atom(str text):
    return text.lower() if len(text) <= LONGEST_ATOM else "\0"


cdef inline int number(KeyTable table, int a, int b, int c=0) except -1:
    cdef Key key = Key(0, a, b, c)
    return table.insert(&key)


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


cdef str signed_magnitude(int size):
    return magnitude(size) if size >= 0 else "-" + magnitude(-size)
