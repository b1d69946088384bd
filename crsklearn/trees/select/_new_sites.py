"""Confidences on a new site, where the examples have too few sites to measure those on.

A value's confidence then follows its probability. Whether the page is of the examples' kind shows
in those of all its fields, and in the words that it shares with the examples. A page with few words
must instead call some of its values what the examples do.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import prod, sqrt
from typing import Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from crsklearn._calibration import Calibrator, Floats
from crsklearn._documents.source import TEXT, Source
from crsklearn.trees.select import _settings as settings
from crsklearn.trees.select._encoder import EncodedPage
from crsklearn.trees.select._evidence import Evidence, Steps, as_inputs
from crsklearn.trees.select._fields import Field
from crsklearn.trees.select._hints import HINTS

#: Short words are mostly common to all topics, except in scripts that have a sign for a syllable.
_TELLING_WORD = re.compile(r"[^\W\d_\u2e80-\U0003ffff]{6,}|[\u2e80-\ud7ff]{2,}")
#: Longer texts are about the page's own subject, and not about its kind.
_LONGEST_TEXT = 60
_NAMING = [HINTS.index(name) for name in ("key_in_caption", "key_in_markup")]


@dataclass(frozen=True)
class NewSiteConfidence:
    #: The hashes of the words that many examples have.
    vocabulary: NDArray[np.uint32]
    #: What `share_named` gives for the examples.
    named: float = 0.0

    @classmethod
    def induce(cls, sources: Sequence[Source]) -> Self:
        counts = Counter(word for source in sources for word in _words(source))
        least = max(2, settings.IN_VOCABULARY * len(sources))
        return cls(np.array(sorted(word for word, n in counts.items() if n >= least), np.uint32))

    def of(self, field: int, evidence: Sequence[Evidence], is_known: bool, is_read: bool) -> Floats:
        rows = np.array(evidence)
        rows[:, 1] = rows[:, 1].clip(max=settings.AMPLE_MARGIN)
        inputs = as_inputs(rows, False, settings.AMPLE_MARGIN)
        return Calibrator(np.array(settings.ON_NEW_SITES)).confidences(inputs)

    def of_page(self, source: Source, support: float, named: float | None) -> float:
        """`named` is as `share_named` gives it."""
        words = _words(source)
        n_shared = len(words.intersection(self.vocabulary.tolist()))
        sizes = len(words), len(self.vocabulary)
        by_words = n_shared / max(sqrt(prod(sizes)), 1) - settings.SHARED_WORDS
        by_names = 0 if named is None else min(named - min(settings.NAMED, self.named / 2), 0)
        trust = min(sizes) / (min(sizes) + settings.FEW_WORDS)
        by_text = (
            settings.BY_WORDS * by_words * trust + settings.BY_NAMES * by_names * (1 - trust) ** 4
        )
        return float(
            expit(by_text + settings.BY_VALUES * (support - settings.SUPPORT_ON_NEW_SITES))
        )


def share_named(page: EncodedPage, steps: Steps, fields: Sequence[Field]) -> float | None:
    """Tell how like their keys the captions or classes of the single values are, if any may be."""
    taken = [step.taken for step in steps if step.taken >= 0 and not fields[step.field].is_list]
    return float(page.hints[taken][:, _NAMING].max(axis=1).mean()) if taken else None


def _words(source: Source) -> set[int]:
    pairs = zip(source.texts, source.kinds, strict=True)
    texts = " ".join(text for text, kind in pairs if kind == TEXT and len(text) < _LONGEST_TEXT)
    return {crc32(word.encode()) for word in _TELLING_WORD.findall(texts.lower())}
