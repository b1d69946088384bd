"""The candidates of a page: the texts that a value could be."""

import re

cimport cython

from crsklearn.trees._text_features cimport words_of

from crsklearn._documents.escapes import plain_lines
from crsklearn._documents.source import DATA, EMPTY, TEXT

cdef enum:
    # An element is a candidate only up to this size, so that all together are linear in the page's.
    MOST_TEXTS = 24
    MOST_CHARACTERS = 2000
    MOST_LONG_LEVELS = 6  # for the same reason, a long element holds at most so many levels of such
    LONGEST_RUN = 6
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
    keep. The raw text of a candidate has a line for each of its texts.
    """

    def __init__(self, Source page not None, extra_leaves, int kinds=EVERY_KIND):
        cdef int leaf, end, form, inner, outer, node, at, n_texts = 0
        self.page, self.source, self.parts = page, page.without_leaves(), []
        self.kinds, self.contexts = kinds, {}
        self.find_texts()
        cdef list spans = self.find_spans()
        for leaf in range(len(page.kinds)):
            kind, node, at = page.kinds[leaf], page.nodes[leaf], len(self.parts)
            if kind == TEXT:
                for end, (form, inner, outer) in longest_first(spans[n_texts]):
                    self.add_texts(n_texts, end, form, inner, outer)
                self.texts[n_texts].part = at
                self.parts.append(page.texts[leaf])
                n_texts += 1
            elif leaf and (page.tags[node], kind) not in extra_leaves:
                continue
            elif kind == DATA:
                self.add_data(page.raws[leaf], node)
            elif kind != EMPTY:
                text = page.texts[leaf]
                self.add(kind, text, text, node, Span(at, at, LEAF, 0, node, 0))
        self.heading = self.find_heading() if kinds & WITH_PIECES else -1
        self.page = None

    def list_kinds(self):
        """Give each candidate's kind, or 0 if it is not of texts."""
        return [span.kind for span in self.spans]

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
        cdef set words
        cdef double likeness, best = 0
        cdef Text text
        cdef int found = -1
        self.title_words, title = set(), self.page.semantics.title
        for text in self.texts:
            words = set(words_of(self.parts[text.part], 20))
            tag = self.page.tags[self.page.block_of(text.leaf)]
            if tag == title:
                self.title_words = self.title_words or words
                continue
            likeness = len(words & self.title_words) ** 3.0 / max(len(words), 1) ** 2
            if tag in headings:
                likeness = 1.5 * likeness + 0.01 / (1 + headings.index(tag))
            if likeness > best:
                best, found = likeness, text.part
        return found

    cdef list find_spans(self):
        """For each text, map the end of each candidate from it on to its form and elements."""
        cdef Source page = self.page
        cdef int text, node, parent, form, first, n_texts = self.texts.size()
        cdef vector[int] firsts, ends, lengths  # of each node's texts
        cdef vector[int] n_long  # by node: how many levels of long elements it holds
        cdef int most_long = MOST_LONG_LEVELS if self.kinds & WITH_LONG_ELEMENTS else 0
        cdef list spans = []
        n_long.resize(len(page.tags))
        firsts.assign(len(page.tags), n_texts)
        ends.resize(len(page.tags))
        lengths.resize(len(page.tags))
        for text in range(n_texts):
            node = self.texts[text].node
            spans.append({text + 1: [LEAF, node, node]})
            firsts[node], ends[node] = min(firsts[node], text), text + 1
            lengths[node] += self.texts[text].length
        for form in (LINE, BLOCK):
            first = 0
            for text in range(1, n_texts + 1):
                if text == n_texts or self.texts[text].opens & form:
                    if text not in <dict>spans[first]:
                        node = self.texts[first].node
                        node = page.common_ancestor(node, self.texts[text - 1].node)
                        spans[first][text] = [0, node, node]
                    spans[first][text][0] |= form
                    first = text
        for node in range(len(page.tags) - 1, 0, -1):
            parent, first = page.parents[node], firsts[node]
            if first == n_texts:
                continue
            firsts[parent], ends[parent] = min(firsts[parent], first), max(ends[parent], ends[node])
            lengths[parent] += lengths[node]
            span = (<dict>spans[first]).get(ends[node])
            if span is not None:
                span[0], span[2] = span[0] | ELEMENT, node
            elif ends[node] - first <= MOST_TEXTS and lengths[node] <= MOST_CHARACTERS:
                spans[first][ends[node]] = [ELEMENT, node, node]
            elif n_long[node] < most_long:
                spans[first][ends[node]] = [ELEMENT, node, node]
                n_long[node] += 1
            n_long[parent] = max(n_long[parent], n_long[node])
        if self.kinds & WITH_RUNS:
            self.find_runs(spans)
        return spans

    cdef int find_runs(self, list spans) except -1:
        """Add the runs of a few short lines, such as an address."""
        cdef int line, end, node, length, n_texts = self.texts.size()
        cdef list starts = [text for text in range(n_texts) if self.texts[text].opens or not text]
        starts.append(n_texts)
        for line, first in enumerate(starts):
            for end in starts[line + 2:line + LONGEST_RUN + 1]:
                length = sum([self.texts[text].length for text in range(first, end)])
                if length > LONGEST_WITH_PIECES:
                    break
                node = self.page.common_ancestor(self.texts[first].node, self.texts[end - 1].node)
                spans[first].setdefault(end, [RUN, node, node])
        return 0

    cdef int add_texts(self, int first, int end, int form, int inner, int outer) except -1:
        cdef int index, at = len(self.parts)
        cdef Span span = Span(at, at + end - first, form, PART_OF_LINE, outer, 0)
        cdef bint is_linked = True
        cdef Text text
        for index in range(first, end):
            text = self.texts[index]
            is_linked &= text.is_linked
            span.n_linked += text.length * text.is_linked
            if index > first and text.opens:
                span.kind = SEVERAL_LINES
        span.kind = (ONE_LINE if form & LINE else span.kind) * (LINKED if is_linked else 1)
        if not span.kind & self.kinds:
            return 0
        cdef list pieces = [], texts = []
        for index in range(first, end):
            text = self.texts[index]
            if index > first and (text.opens or self.page.spaced[text.leaf]):
                pieces.append(" ")
            texts.append(self.page.texts[text.leaf])
            pieces.append(texts[-1])
        return self.add(TEXT, "".join(pieces), "\n".join(texts), inner, span)

    cdef int add_data(self, str raw, int node) except -1:
        cdef list lines = plain_lines(raw)
        cdef int at = len(self.parts), size = len(lines)
        cdef int form = LINE if size > 1 else LEAF | LINE | BLOCK
        if size > 1:
            text = " ".join(lines)
            self.add(DATA, text, text, node, Span(at, at + size, LEAF | BLOCK, 0, node, 0))
        for at, line in enumerate(lines, at):
            self.add(DATA, line, line, node, Span(at, at + 1, form, 0, node, 0))
        self.parts += lines
        return 0

    cdef int add(self, str kind, str text, str raw, int node, Span span) except -1:
        self.spans.push_back(span)
        self.source.add_leaf(kind, text, raw, node)
        if span.form & LEAF and self.kinds & WITH_PIECES and len(text) <= LONGEST_WITH_PIECES:
            self.add_pieces(kind, text, node, span)
        return 0

    cdef int add_pieces(self, str kind, str text, int node, Span span) except -1:
        cdef list pieces = PHRASE_END.split(text) + CODE.findall(text) if kind == TEXT else []
        cdef bint is_linked = span.n_linked
        span.form = PIECE
        for piece in dict.fromkeys(pieces or CODE_IN_ATTRIBUTE.findall(text)):
            if (piece := piece.strip()) and piece != text:
                before, _, after = text.partition(piece)
                self.contexts[self.spans.size()] = before.rstrip(), after.lstrip()
                span.n_linked = len(piece) * is_linked
                self.add(kind, piece, piece, node, span)
        return 0


cdef list longest_first(dict spans):
    cdef list found = list(spans.items())
    if len(found) > 1:
        found.sort(reverse=True)
    return found
