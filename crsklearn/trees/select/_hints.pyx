# cython: boundscheck=False, cdivision=True, initializedcheck=False, wraparound=False
"""Hints: what speaks for a value on any site, so that a model need not learn it from examples.

The task weighs each. They are no larger than about 1, so that their weights learn as fast as
others. `_settings.py` has the weights that training starts from.
"""

import re

import numpy as np

cimport cython
from libc.math cimport log
from libc.stdint cimport int32_t
from libc.string cimport memcpy

from crsklearn._documents.source cimport Source
from crsklearn._native.vector cimport vector
from crsklearn.trees._text_features cimport is_letter
from crsklearn.trees.select._candidates cimport PIECE, CandidateTexts, Span, Text
from crsklearn.trees.select._groups cimport Grouping
from crsklearn.trees.select._key_likeness cimport KeyLikeness
from crsklearn.trees.select._nodes cimport LONGEST_NAME
from crsklearn.trees.select._options cimport Option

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
    N_HINTS

cdef enum:
    OF_MARKUP, OF_CAPTION, OF_TEXT

cdef enum:
    LONGEST_REST = 20  # what a rule may leave of a text, such as a unit, without making a piece
    UNIT = 3  # characters
    AROUND = 4  # texts on each side
    USUAL_DISTANCE = 10  # of a value from the title, in texts
    LOG_RANGE = 5  # of that distance

cdef tuple COLONS = (":", "\N{FULLWIDTH COLON}")
BARE_NUMBER = re.compile(r"[\d., ]+")


# What a candidate's options share, whatever their field and rule.
cdef struct Shared:
    float hints[N_HINTS]
    int length
    bint is_described


@cython.final
cdef class Hints:
    cdef CandidateTexts candidates
    cdef Grouping grouping
    cdef Source source
    cdef KeyLikeness likeness
    cdef list has_unit  # by rule: whether the examples' numbers have one, such as a currency
    cdef vector[int] n_links  # by part: how many before it are links
    cdef vector[Shared] shared  # by candidate
    cdef float[:, :, ::1] likenesses  # to its markup, caption and text, of each field's key
    cdef frozenset unshown

    def __init__(
        self, CandidateTexts candidates not None, Grouping grouping not None, keys, list has_unit
    ):
        cdef Text text
        self.candidates, self.source, self.grouping = candidates, candidates.source, grouping
        self.likeness, self.has_unit = KeyLikeness(keys), has_unit
        self.shared.resize(candidates.spans.size())
        self.likenesses = np.zeros((self.shared.size(), 3, len(keys)), np.float32)
        self.unshown = self.source.semantics.unshown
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
        cdef Shared* shared = &self.shared[option.candidate]
        if not shared.is_described:
            self.describe_candidate(option.candidate, shared)
        memcpy(hints, shared.hints, sizeof(shared.hints))
        if shared.length > option.length + LONGEST_REST:
            hints[IS_PIECE] = True
        if hints[WITHOUT_UNIT]:
            hints[WITHOUT_UNIT] = self.has_unit[option.rule]
        # Classes have many words, so only a close likeness counts for much.
        hints[KEY_IN_MARKUP] = self.likenesses[option.candidate, OF_MARKUP, field] ** 2
        hints[KEY_IN_CAPTION] = self.likenesses[option.candidate, OF_CAPTION, field]
        hints[KEY_IN_TEXT] = self.likenesses[option.candidate, OF_TEXT, field]
        hints[KEY_BEFORE_COLON] = hints[KEY_IN_CAPTION] * hints[AFTER_COLON]
        return 0

    cdef int describe_candidate(self, int candidate, Shared* shared) except -1:
        cdef Span span = self.candidates.spans[candidate]
        cdef str text = self.source.texts[candidate]
        cdef float* hints = shared.hints
        shared.length, shared.is_described = len(text), True
        hints[IS_PIECE], hints[SEVERAL_TEXTS] = span.form == PIECE, span.end - span.start > 1
        hints[HIDDEN] = span.first_text < 0 or self.source.tags[span.inner] in self.unshown
        if span.first_text < 0:
            return self.compare_keys(candidate, "", "")
        caption, hints[AFTER_COLON] = self.caption_of(candidate)
        after = self.candidates.text_after(candidate)
        if not is_letter(text[0]) and BARE_NUMBER.fullmatch(text):
            # A unit may stand in a short text of its own.
            before = self.candidates.text_before(candidate)
            hints[WITHOUT_UNIT] = not (0 < len(before) <= UNIT or 0 < len(after) <= UNIT)
        hints[BEFORE_COLON] = text.endswith(COLONS) or after.startswith(COLONS)
        cdef int first = max(span.start - AROUND, 0)
        cdef int end = min(span.start + AROUND + 1, self.n_links.size() - 1)
        hints[LINKS_AROUND] = <double>(self.n_links[end] - self.n_links[first]) / (end - first)
        if self.candidates.heading >= 0:
            distance = abs(span.start - self.candidates.heading)
            hints[DISTANCE_FROM_TITLE] = log((1.0 + distance) / USUAL_DISTANCE) / LOG_RANGE
        if text.endswith(COLONS):  # so it is itself a caption
            return 0
        return self.compare_keys(candidate, caption, text if len(text) <= LONGEST_NAME else "")

    cdef int compare_keys(self, int candidate, str caption, str text) except -1:
        cdef Span span = self.candidates.spans[candidate]
        cdef float* of_markup = &self.likenesses[candidate, OF_MARKUP, 0]
        cdef int node
        self.likeness.compare(self.source.kinds[candidate], of_markup)
        for node in (span.inner, span.outer, self.candidates.named.nodes[span.outer].parent):
            for token in <tuple>self.grouping.tokens[node]:
                self.likeness.compare(token, of_markup)
        self.likeness.compare(caption, &self.likenesses[candidate, OF_CAPTION, 0])
        return self.likeness.compare(text, &self.likenesses[candidate, OF_TEXT, 0])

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
