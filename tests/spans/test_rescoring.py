"""Spans that are judged as wholes."""

from collections import Counter
from random import Random

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.pipeline import make_pipeline

from crsklearn import LeftToRightTagger, SpanExtractor
from crsklearn._input.schemes import OUTSIDE, parse_label
from crsklearn._input.spans import find_spans, mark_spans
from crsklearn.features import TokenFeatures
from crsklearn.spans._candidates import propose


def test_a_candidate_has_the_probability_of_the_labellings_that_have_it():
    r = Random(0)
    X = [r.choices("abcd", k=3) for _ in range(60)]
    y = [
        mark_spans([(at := r.randrange(2), at + r.randrange(1, 3), r.choice("PQ"))], 3, "BILOU")
        for _ in X
    ]
    model = make_pipeline(TokenFeatures(), LeftToRightTagger(beam_size=64, random_state=0)).fit(
        X, y
    )
    found = propose([model], X[:10])
    for at, ranked in enumerate(model[-1].predict_nbest(model[0].transform(X[:10]), 12)):
        expected = Counter()
        for (labels, _), share in zip(ranked, softmax([s for _, s in ranked]), strict=True):
            for span in find_spans(parse_label(label) or OUTSIDE for label in labels):
                expected[span] += share
        own = {
            (start, end, kind): share
            for (sequence, start, end, _), row in zip(
                found.places, found.probabilities, strict=True
            )
            for kind, share in zip(found.kinds, row, strict=True)
            if sequence == at and share
        }
        assert own.keys() >= {span for span, share in expected.items() if share > 0.12}
        assert own == pytest.approx({span: expected[span] for span in own}, abs=0.02)


def letters(size, seed):
    """Only a name's first sentence shows whether it is a person or a place."""
    r, X, y = Random(seed), [], []
    for _ in range(size):
        name, kind = "".join(r.choices("bdklmnrst", k=6)).title(), r.choice(["PER", "LOC"])
        opening = {"PER": "I phoned Mr ", "LOC": "We drove to "}[kind]
        X.append(text := f"{opening}{name} today.\n\nWe all love {name} dearly.")
        y.append([(at, at + 6, kind) for at in (text.index(name), text.rindex(name))])
    return X, y


def test_the_same_name_elsewhere_in_its_text_settles_a_label():
    model, (X, y) = SpanExtractor(random_state=0).fit(*letters(200, 0)), letters(40, 1)
    assert model.score(X, y) > 0.95
    alone = model.extract([text.partition("\n\n")[2] for text in X])
    assert np.mean([span.confidence for own in alone for span in own]) < 0.7
    assert model.extract(X) == [model.extract([text])[0] for text in X]


def test_a_batch_with_a_new_label_does_not_discredit_the_old_ones():
    model, (X, y) = SpanExtractor(random_state=0).fit(*letters(80, 0)), letters(40, 1)
    batch = [f"I phoned Mr Ek about {code}." for code in range(1000, 1030)]
    model.partial_fit(batch, [[(12, 14, "PER"), (21, 25, "CODE")]] * 30)
    for found, (first, second) in zip(model.predict(X), y, strict=True):
        assert (found[0], found[1][:2]) == (first, second[:2])
