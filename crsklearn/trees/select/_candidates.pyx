# cython: boundscheck=False
"""The candidates of a page: the texts that a value could be."""

import re

cimport cython

from crsklearn._engine.model.keys cimport KeyTable
from crsklearn.trees._text_features cimport is_digit, words_of
from crsklearn.trees.select._nodes cimport mark_ancestors, number
from crsklearn.trees.select._stretches cimport Stretch, find_stretches

from crsklearn._documents.escapes import plain_lines
from crsklearn._documents.source import DATA, EMPTY, START, TEXT
from crsklearn.trees.select import _settings as settings

cdef enum:
    LONGEST_WITH_PIECES = 200

# A piece is a phrase between marks that part a text, or a code: a word with digits.
PHRASE_END = re.compile(r"\s[-/>\u2013\u2014]\s|:\s|[()[\]|\xab\xbb\xb7\u2022\uff1a]")
CODE = re.compile(r"(?<![\w.,/-])(?=[\w./-]*\d{3})\w[\w./-]*+(?<=\w)(?!,\d)|\b\w*\d{4}\w*")
CODE_IN_ATTRIBUTE = re.compile(r"(?<![^\W_])[^\W_]*\d{4}[^\W_]*")


@cython.final
cdef class CandidateTexts:
    """A page's texts, lines, blocks and small elements, its attributes, and its scripts' data.

    Pieces of those, runs of lines and long elements may be candidates too. All are in the page's
    order, each before those within it. The first stands for the page.
    `extra_leaves` leaves out what a `Source` would, and `kinds` says which kinds of candidate to
    keep. Those with a selector in `listed` are kept even in a crowd. The raw text of a candidate
    has a line for each of its texts.
    """

    def __init__(self, Source page not None, extra_leaves, int kinds=EVERY_KIND, listed=()):
        cdef vector[Span] found
        cdef Span span
        self.page, self.source, self.parts = page, page.without_leaves(), []
        self.kinds, self.contexts = kinds, {}
        self.find_texts()
        self.find_spans(extra_leaves, found)
        self.named = name_nodes(page, found)
        mark_crowds(self.named, self.texts, found)
        for span in found:
            if not span.crowd & kinds or listed and selector_of(page, span.leaf) in listed:
                self.add_span(span)
        self.heading = self.find_heading() if kinds & WITH_PIECES else -1
        self.page = None

    def list_kinds(self):
        """Give each candidate's kind, or 0 if it is not of texts, together with its `crowd`."""
        return [span.kind | span.crowd for span in self.spans]

    def list_extras(self):
        """Tell for each candidate whether it is a piece or a run."""
        return [span.form >= PIECE for span in self.spans]

    cdef str text_before(self, int candidate):
        cdef int start = self.spans[candidate].start
        if self.spans[candidate].form == PIECE and (text := self.contexts[candidate][0]):
            return text
        return self.parts[start - 1] if start else ""

    cdef str text_after(self, int candidate):
        cdef int end = self.spans[candidate].end
        if self.spans[candidate].form == PIECE and (text := self.contexts[candidate][1]):
            return text
        return self.parts[end] if end < len(self.parts) else ""

    cdef int find_texts(self) except -1:
        cdef Source page = self.page
        cdef vector[int] blocks  # by node: the nearest one around it that is a block
        cdef vector[bint] in_link
        cdef bint is_linked
        cdef int leaf, node, parent, length, block = -1, opens = 0
        cdef frozenset block_tags = page.semantics.blocks, breaks = page.semantics.line_breaks
        link, has_inline_markup = page.semantics.link, bool(page.semantics.inline)
        for node, tag in enumerate(page.tags):
            parent = page.parents[node]
            blocks.push_back(node if parent < 0 or tag in block_tags else blocks[parent])
            is_linked = tag == link or parent >= 0 and in_link[parent]
            in_link.push_back(is_linked)
        for leaf in range(1, len(page.kinds)):
            kind, node = page.kinds[leaf], page.nodes[leaf]
            if kind == TEXT:
                if blocks[node] != block or not has_inline_markup:
                    opens = LINE | BLOCK
                length = len(page.texts[leaf])
                self.texts.push_back(Text(leaf, 0, node, length, opens, in_link[node]))
                block, opens = blocks[node], 0
            elif kind == EMPTY and page.tags[node] in breaks:
                opens |= LINE | BLOCK if page.tags[node] in block_tags else LINE
        return 0

    cdef int find_heading(self) except -2:
        """Find the text that is most like the title, or else the first of the highest headings."""
        cdef tuple headings = self.page.semantics.headings[:2]
        cdef list words
        cdef double likeness, best = 0
        cdef Text text
        cdef int found = -1
        self.title_words, title = set(), self.page.semantics.title
        for text in self.texts:
            words = words_of(self.parts[text.part], 20)
            tag = self.page.tags[self.page.block_of(text.leaf)]
            if tag == title:
                self.title_words = self.title_words or set(words)
                continue
            likeness = 0
            if not self.title_words.isdisjoint(words):
                likeness = len(self.title_words.intersection(words)) ** 3.0 / len(set(words)) ** 2
            if tag in headings:
                likeness = 1.5 * likeness + 0.01 / (1 + headings.index(tag))
            if likeness > best:
                best, found = likeness, text.part
        return found

    cdef int find_spans(self, extra_leaves, vector[Span]& found) except -1:
        """List the candidates of the wanted kinds, bar pieces, and fill in the `parts`."""
        cdef Source page = self.page
        cdef vector[Stretch] stretches
        cdef Stretch each
        cdef Span span
        cdef dict leaf_kinds = {}
        cdef size_t n_done = 0
        cdef int leaf, leaf_kind, node, at, line, size, n_texts = 0
        cdef str kind, of_text = TEXT
        find_stretches(page, self.texts, self.kinds, stretches)
        for leaf, kind in enumerate(page.kinds):
            node, at = page.nodes[leaf], len(self.parts)
            leaf_kind = leaf_kinds.setdefault(kind, len(leaf_kinds))
            span = Span(at, at, LEAF, 0, 0, leaf, leaf_kind, -1, node, node, 0)
            if kind == of_text:
                while n_done < stretches.size() and stretches[n_done].first == n_texts:
                    each, n_done = stretches[n_done], n_done + 1
                    span.end, span.first_text = at + each.end - each.first, n_texts
                    span.form, span.inner, span.outer = each.form, each.inner, each.outer
                    if self.measure(&span) & self.kinds:
                        found.push_back(span)
                self.texts[n_texts].part = at
                self.parts.append(page.texts[leaf])
                n_texts += 1
            elif leaf and (page.tags[node], kind) not in extra_leaves:
                continue
            elif kind == DATA:
                self.parts += plain_lines(page.raws[leaf])
                if (size := len(self.parts) - at) > 1:
                    span.end, span.form = at + size, LEAF | BLOCK
                    found.push_back(span)
                span.form = LINE if size > 1 else LEAF | LINE | BLOCK
                for line in range(at, at + size):
                    span.start, span.end = line, line + 1
                    found.push_back(span)
            elif kind != EMPTY:
                found.push_back(span)
        return 0

    cdef int measure(self, Span* span) except -1:
        """Fill in what its texts say of it, and return its kind."""
        cdef int index, kind = PART_OF_LINE
        cdef bint is_linked = True
        cdef const Text* texts = &self.texts[span.first_text]
        span.n_linked = 0
        for index in range(span.end - span.start):
            is_linked &= texts[index].is_linked
            span.n_linked += texts[index].length * texts[index].is_linked
            kind = SEVERAL_LINES if index and texts[index].opens else kind
        span.kind = (ONE_LINE if span.form & LINE else kind) * (LINKED if is_linked else 1)
        return span.kind

    cdef int add_span(self, Span span) except -1:
        cdef str text = self.page.texts[span.leaf], kind = self.page.kinds[span.leaf]
        if kind == DATA:
            text = " ".join(self.parts[span.start:span.end])
        if span.first_text < 0 or span.end == span.start + 1:
            return self.add(kind, text, text, span)
        cdef list spaced = [], texts = []
        cdef Text each
        for each in (&self.texts[span.first_text])[:span.end - span.start]:
            if texts and (each.opens or self.page.spaced[each.leaf]):
                spaced.append(" ")
            texts.append(self.page.texts[each.leaf])
            spaced.append(texts[-1])
        return self.add(kind, "".join(spaced), "\n".join(texts), span)

    cdef int add(self, str kind, str text, str raw, Span span) except -1:
        self.spans.push_back(span)
        self.source.add_leaf(kind, text, raw, span.inner)
        if span.form & LEAF and self.kinds & WITH_PIECES and not span.crowd & self.kinds:
            self.add_pieces(kind, text, span)
        return 0

    cdef int add_pieces(self, str kind, str text, Span span) except -1:
        if len(text) > LONGEST_WITH_PIECES:
            return 0
        cdef bint has_code = has_three_digits(text), is_linked = span.n_linked
        cdef list pieces = []
        if span.first_text >= 0:
            pieces += PHRASE_END.split(text) if may_have_phrases(text) else ()
            pieces += CODE.findall(text) if has_code else ()
        elif has_code:
            pieces = CODE_IN_ATTRIBUTE.findall(text)
        span.form = PIECE
        for piece in dict.fromkeys(pieces) if pieces else ():
            if (piece := piece.strip()) and piece != text:
                before, _, after = text.partition(piece)
                self.contexts[self.spans.size()] = before.rstrip(), after.lstrip()
                span.n_linked = len(piece) * is_linked
                self.add(kind, piece, piece, span)
        return 0


cpdef tuple selector_of(Source source, Py_ssize_t leaf):
    """All texts have one selector, whatever their tag."""
    kind = source.kinds[leaf]
    return "" if kind == TEXT or kind == START else source.tags[source.nodes[leaf]], kind


cdef NodeNames name_nodes(Source page, vector[Span]& spans):
    cdef vector[char] is_used
    cdef Span span
    is_used.resize(len(page.tags))
    for span in spans:
        is_used[span.inner] = True
    mark_ancestors(is_used, page.parents)
    return NodeNames(page, is_used.data()[:is_used.size()])


cdef int mark_crowds(NodeNames named, vector[Text]& texts, vector[Span]& spans) except -1:
    """The first of a crowd stands for it, such as the first of many offers or images."""
    cdef KeyTable groups = KeyTable()
    cdef vector[int] group_of, places, sizes  # by span, by span and by group
    cdef int group, size, crowd = settings.CROWD, most_members = settings.MOST_MEMBERS
    cdef size_t index
    cdef Span span
    for span in spans:
        group = number(groups, named.nodes[span.outer].path, span.leaf_kind, level_of(span))
        sizes.resize(groups.size)
        group_of.push_back(group)
        places.push_back(sizes[group])
        sizes[group] += 1
    for index in range(spans.size()):
        span, size = spans[index], sizes[group_of[index]]
        if not places[index] or size <= crowd:
            continue
        if most_members <= places[index] < size - crowd:  # a total stands at the end
            spans[index].crowd = WITHOUT_LATE_MEMBERS
        if not span.kind:
            spans[index].crowd |= WITHOUT_CROWDED_ATTRIBUTES
        elif span.kind >= LINKED and span.first_text and texts[span.first_text - 1].is_linked:
            spans[index].crowd |= WITHOUT_CROWDED_LINKS
    return 0


# These two spare most texts a search that would find nothing.

cdef bint has_three_digits(str text) noexcept:
    cdef int n_digits = 0
    cdef Py_UCS4 each
    for each in text:
        n_digits = n_digits + 1 if is_digit(each) else 0
        if n_digits == 3:
            return True
    return False


cdef bint may_have_phrases(str text) noexcept:
    cdef Py_UCS4 each
    for each in text:
        if each in "-/>\u2013\u2014:()[]|\xab\xbb\xb7\u2022\uff1a":
            return True
    return False
