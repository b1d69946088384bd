# cython: boundscheck=False, cdivision=True
"""Hints: what speaks for a value on any site, so that a model need not learn it from examples.

Each is a number that the task weighs. `_settings.py` has the weights that training starts from.
"""

import re

import numpy as np

cimport cython
from libc.math cimport log, sqrt
from libc.stdint cimport int32_t

from crsklearn._documents.source cimport Source
from crsklearn._native.vector cimport vector
from crsklearn.trees.select._candidates cimport PIECE, CandidateTexts, Span, Text
from crsklearn.trees.select._groups cimport LONGEST_NAME, Grouping
from crsklearn.trees.select._options cimport Option

from crsklearn._documents.source import TEXT

# A caption is the short text before a candidate, and a key is the name of its field.
HINTS = (
    "hidden", "piece", "several_texts", "without_unit", "key_in_caption", "key_before_colon",
    "key_in_markup", "key_in_text", "after_colon", "before_colon", "links_around",
    "distance_from_title",
)
#: The first so many are about the form of the value itself. The others depend on its site.
N_OF_FORM = KEY_IN_CAPTION

cdef enum:
    HIDDEN, IS_PIECE, SEVERAL_TEXTS, WITHOUT_UNIT, KEY_IN_CAPTION, KEY_BEFORE_COLON
    KEY_IN_MARKUP, KEY_IN_TEXT, AFTER_COLON, BEFORE_COLON, LINKS_AROUND, DISTANCE_FROM_TITLE

cdef enum:
    LONGEST_REST = 20  # what a rule may leave of a text, such as a unit, without making a piece
    UNIT = 3  # characters
    AROUND = 4  # texts on each side
    USUAL_DISTANCE = 10  # of a value from the title, in texts

cdef tuple COLONS = (":", "\N{FULLWIDTH COLON}")
BARE_NUMBER = re.compile(r"[\d., ]+")
WORD = re.compile(r"\d+|[A-Z]?[a-z]+|[^\W\d_]+")


@cython.final
cdef class KeyLikeness:
    """How like a text each field's key is: the cosine of their words' trigrams."""

    cdef dict fields  # by trigram, those whose keys have it
    cdef list sizes  # by field
    cdef dict known  # by text

    def __init__(self, keys):
        self.fields, self.sizes, self.known = {}, [], {}
        for field, key in enumerate(keys):
            self.sizes.append(len(own := trigrams(key)))
            for trigram in own:
                self.fields.setdefault(trigram, []).append(field)

    cdef double of(self, str text, int field) except -1:
        cdef dict found = self.known.get(text)
        if found is None:
            found = self.known[text] = {}
            for trigram in (own := trigrams(text)):
                for each in self.fields.get(trigram, ()):
                    found[each] = found.get(each, 0) + 1 / sqrt(len(own) * self.sizes[each])
        return found.get(field, 0) if found else 0


@cython.final
cdef class Hints:
    cdef CandidateTexts candidates
    cdef Grouping grouping
    cdef Source source
    cdef KeyLikeness likeness
    cdef list has_unit  # by rule: whether the examples' numbers have one, such as a currency
    cdef vector[int] n_links  # by part: how many before it are links

    def __init__(
        self, CandidateTexts candidates not None, Grouping grouping not None, keys, list has_unit
    ):
        cdef Text text
        self.candidates, self.source, self.grouping = candidates, candidates.source, grouping
        self.likeness, self.has_unit = KeyLikeness(keys), has_unit
        self.n_links.push_back(0)
        for text in candidates.texts:
            self.n_links.resize(text.part + 1, self.n_links.back())
            self.n_links.push_back(self.n_links.back() + text.is_linked)
        self.n_links.resize(len(candidates.parts) + 1, self.n_links.back())

    def table(self, const int32_t[::1] first_options, const Option[::1] options, fields):
        """Give each option of these `fields` its `HINTS`. Those of the others are 0."""
        cdef float[:, ::1] hints = np.zeros((len(options), len(HINTS)), np.float32)
        cdef int field, option
        for field in fields:
            for option in range(first_options[field], first_options[field + 1]):
                if options[option].candidate:
                    self.describe(options[option], field, &hints[option, 0])
        return np.asarray(hints)

    cdef int describe(self, Option option, int field, float* hints) except -1:
        cdef int candidate = option.candidate
        cdef Span span = self.candidates.spans[candidate]
        cdef str text = self.source.texts[candidate], kind = self.source.kinds[candidate]
        cdef int inner = self.source.nodes[candidate]
        hints[IS_PIECE] = span.form == PIECE or len(text) > option.length + LONGEST_REST
        hints[SEVERAL_TEXTS] = span.end - span.start > 1
        hints[HIDDEN] = kind != TEXT or self.source.tags[inner] in self.source.semantics.unshown
        if kind != TEXT:
            hints[KEY_IN_MARKUP] = self.key_in_markup(candidate, field)
            return 0
        caption, hints[AFTER_COLON] = self.caption_of(candidate)
        after = self.candidates.text_after(candidate)
        if self.has_unit[option.rule] and BARE_NUMBER.fullmatch(text):
            # A unit may stand in a short text of its own.
            before = self.candidates.text_before(candidate)
            hints[WITHOUT_UNIT] = not (0 < len(before) <= UNIT or 0 < len(after) <= UNIT)
        hints[BEFORE_COLON] = text.endswith(COLONS) or after.startswith(COLONS)
        if not text.endswith(COLONS):  # or else it is itself a caption
            hints[KEY_IN_MARKUP] = self.key_in_markup(candidate, field)
            hints[KEY_IN_CAPTION] = self.likeness.of(caption, field)
            hints[KEY_BEFORE_COLON] = hints[KEY_IN_CAPTION] * hints[AFTER_COLON]
            hints[KEY_IN_TEXT] = self.likeness.of(text, field) if len(text) <= LONGEST_NAME else 0
        cdef int first = max(span.start - AROUND, 0)
        cdef int end = min(span.start + AROUND + 1, self.n_links.size() - 1)
        hints[LINKS_AROUND] = <double>(self.n_links[end] - self.n_links[first]) / (end - first)
        if self.candidates.heading >= 0:
            distance = abs(span.start - self.candidates.heading)
            hints[DISTANCE_FROM_TITLE] = log((1.0 + distance) / USUAL_DISTANCE)
        return 0

    cdef double key_in_markup(self, int candidate, int field) except -1:
        """Classes have many words, so only a close likeness counts for much."""
        cdef int node, outer = self.candidates.spans[candidate].outer
        cdef double best = self.likeness.of(self.source.kinds[candidate], field)
        for node in (self.source.nodes[candidate], outer, self.grouping.nodes[outer].parent):
            for token in <tuple>self.grouping.tokens[node]:
                best = max(best, self.likeness.of(token, field))
        return best * best

    cdef tuple caption_of(self, int candidate):
        """Also tell whether a colon follows it. A link is no caption, but the item of a menu."""
        cdef Span span = self.candidates.spans[candidate]
        cdef str caption = self.candidates.text_before(candidate)
        cdef int part = span.start - 1
        if span.form == PIECE and self.candidates.contexts[candidate][0]:
            part += 1
        has_colon = caption.endswith(COLONS) or self.source.texts[candidate].startswith(COLONS)
        if len(caption) == 1 and not caption.isalnum() and part > 0:
            part -= 1
            caption = self.candidates.parts[part]
        if part < 0 or len(caption) > LONGEST_NAME or self.n_links[part + 1] > self.n_links[part]:
            caption = ""
        return caption, has_colon


cdef set trigrams(str text):
    cdef set found = set()
    cdef str word
    for word in WORD.findall(text):
        word = f" {word.lower()} "
        for at in range(len(word) - 2):
            found.add(word[at:at + 3])
    return found
