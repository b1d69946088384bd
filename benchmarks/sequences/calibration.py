"""Measure how far `predict_proba`'s confidence is from the accuracy."""

from typing import Any

import numpy as np
from sklearn.base import clone

from benchmarks.common.measure import print_header, print_row
from benchmarks.sequences.tasks import TASKS, Corpus, task_parser
from crsklearn import LeftToRightTagger, MultiPassTagger, OrderFreeTagger

TAGGERS = [
    LeftToRightTagger(),
    LeftToRightTagger(beam_size=8),
    MultiPassTagger(),
    OrderFreeTagger(),
]
N_BINS = 15


def expected_calibration_error(tagger: Any, test: Corpus) -> float:
    """Return the mean gap between confidence and accuracy, over bins of equal width."""
    table = np.concatenate(tagger.predict_proba(test.X))
    confidence = table.max(axis=1)
    is_right = tagger.classes_[table.argmax(axis=1)] == np.concatenate(test.y)
    bins = np.minimum(confidence * N_BINS, N_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidence - is_right)).sum() / len(table))


def main() -> None:
    args = task_parser("calibration", __doc__, ["pos", "ocr-small"]).parse_args()
    print_header("task", *(f"`{tagger}`" for tagger in TAGGERS))
    for name in args.tasks:
        train, test = TASKS[name].load(args.data, dev=args.dev)
        fitted = (clone(tagger).set_params(random_state=0).fit(*train) for tagger in TAGGERS)
        print_row([name, *(f"{expected_calibration_error(each, test):.3f}" for each in fitted)])


if __name__ == "__main__":
    main()
