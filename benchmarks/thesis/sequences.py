"""The thesis's tables on sequence labelling. Every score is a token accuracy."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.multiclass import OneVsOneClassifier
from sklearn.svm import LinearSVC

from benchmarks.common.measure import print_header, print_row
from benchmarks.sequences.learners import RUNS
from benchmarks.sequences.tasks import TASKS, Corpus
from benchmarks.thesis import figures as thesis
from benchmarks.thesis.figures import Figures, beside
from crsklearn import LeftToRightTagger, MultiPassTagger, OrderFreeTagger
from crsklearn.baselines import CRFTagger, IndependentTagger, StructuredSVMTagger
from crsklearn.features import PerToken, SequenceBatch
from crsklearn.learners import OLPOMDP, CRank, Sarsa, Searn

#: Labels seen on handwriting. The thesis counts both sides, so these are its C=10 and C=16.
NARROW, WIDE = 5, 8
AVERAGED_PERCEPTRON = SGDClassifier(
    "perceptron", penalty=None, learning_rate="constant", eta0=1, average=True, max_iter=5, tol=None
)
#: The epochs that the learners from rewards get. The ranking losses get the first too.
SMALL_EPOCHS, LARGE_EPOCHS = 100, 10
#: Pixels alone are far from separable, and the default rate underfits them.
NO_CONTEXT_RATE = 0.4


class Experiments:
    """One task, which is encoded once and on which no configuration is fitted twice."""

    def __init__(self, name: str, data: Path, dev: bool) -> None:
        self.is_handwriting = name.startswith("ocr")
        self.is_small = name.endswith("small")
        self._load = partial(TASKS[name].load, data, dev=dev)
        self._scores: dict[tuple[str, bool], float] = {}

    @cached_property
    def corpora(self) -> tuple[Corpus, Corpus]:
        train, test = self._load()
        if self.is_handwriting:
            return train, test
        encoder = PerToken(DictVectorizer(dtype=np.float32, sort=False))
        encoded = encoder.fit_transform(train.X)
        return Corpus(encoded, train.y), Corpus(encoder.transform(test.X), test.y)

    def score(self, tagger: Any, *, tokens_alone: bool = False) -> float:
        key = repr(tagger), tokens_alone
        if key not in self._scores:
            train, test = map(one_token_each, self.corpora) if tokens_alone else self.corpora
            self._scores[key] = clone(tagger).fit(*train).score(*test)
        return self._scores[key]

    def tagger(self, kind: type = LeftToRightTagger, **params: Any) -> Any:
        """Return a tagger with ten epochs on text, and a longer memory on handwriting."""
        settings = {"learner": CRank(), "max_iter": 10, "random_state": 0}
        if self.is_handwriting:
            settings |= {"context": WIDE if kind is LeftToRightTagger else NARROW, "max_iter": 20}
        return kind(**settings | params)

    def accuracy(self, kind: type = LeftToRightTagger, **params: Any) -> float:
        """Return the score of `tagger(kind, **params)`."""
        return self.score(self.tagger(kind, **params))


Tasks = dict[str, Experiments]


def one_token_each(corpus: Corpus) -> Corpus:
    """Make each token a sequence, on which a CRF is a maximum entropy classifier."""
    y = [[label] for labels in corpus.y for label in labels]
    if isinstance(corpus.X, SequenceBatch):
        offsets, names = np.arange(len(y) + 1), corpus.X.feature_names
        return Corpus(SequenceBatch(corpus.X.to_csr(), offsets, feature_names=names), y)
    return Corpus(list(np.vstack(corpus.X)[:, np.newaxis]), y)


def print_scores(
    titles: list[str],
    tasks: Tasks,
    score: Callable[[Experiments], float | None],
    figures: Figures,
    sign: str = "",
) -> None:
    theirs = dict(zip(thesis.SEQUENCE_TASKS, figures, strict=True))
    print_row([*titles, *(beside(score(tasks[name]), theirs[name], sign) for name in tasks)])


def linear_svm(task: Experiments) -> float | None:
    if not (task.is_small or task.is_handwriting):
        return None  # The thesis has no figure to compare with.
    # One classifier for each pair of labels, as in the LIBSVM that the thesis used.
    pairs = OneVsOneClassifier(LinearSVC(C=0.1, dual=False, tol=0.01))
    return task.score(IndependentTagger(pairs))


BASELINES: dict[str, Callable[[Experiments], float | None]] = {
    "MaxEnt, L2": lambda task: task.score(CRFTagger(l1=0), tokens_alone=True),
    "MaxEnt, L1": lambda task: task.score(CRFTagger(l2=0), tokens_alone=True),
    "SVM": linear_svm,
    "CRF": lambda task: task.score(CRFTagger()),
    "structured SVM": lambda task: task.score(StructuredSVMTagger(random_state=0)),
    "simple SEARN": lambda task: task.accuracy(
        context=1, learner=Searn(AVERAGED_PERCEPTRON), max_iter=3
    ),
}


def baselines(tasks: Tasks) -> None:
    print_header("baseline", *tasks)
    for name, figures in thesis.TABLE_5_2.items():
        print_scores([name], tasks, BASELINES[name], figures)


def losses(task: Experiments) -> None:
    def accuracies(learner: CRank) -> Iterator[float]:
        train, test = task.corpora
        for context in thesis.LOSS_CONTEXTS:
            own = clone(learner).set_params(learning_rate="auto" if context else NO_CONTEXT_RATE)
            tagger = task.tagger(context=context, learner=own, max_iter=SMALL_EPOCHS).fit(*train)
            yield from (tagger.score(*train), tagger.score(*test))

    sides = [f"{side}, context {n}" for n in thesis.LOSS_CONTEXTS for side in ("train", "test")]
    print_header("loss", "decomposition", *sides)
    for (loss, decomposition), figures in thesis.TABLE_5_4.items():
        ours = accuracies(CRank(loss=loss, decomposition=decomposition))
        print_row([loss, decomposition.replace("_", " "), *map(beside, ours, figures)])


def passes(tasks: Tasks) -> None:
    def gain(n_passes: int, wide: bool, task: Experiments) -> float | None:
        if wide and not task.is_handwriting:
            return None
        context = {"context": WIDE} if wide else {}
        return task.accuracy(MultiPassTagger, n_passes=n_passes, **context) - task.accuracy()

    print_header("passes", *tasks)
    for (n_passes, wide), figures in thesis.TABLE_5_7.items():
        title = f"{n_passes}, `context={WIDE}`" if wide else str(n_passes)
        print_scores([title], tasks, partial(gain, n_passes, wide), figures, sign="+")


def reinforcement(tasks: Tasks) -> None:
    def accuracy(kind: type, name: str, task: Experiments) -> float:
        if name == "CRank":
            return task.accuracy(kind)
        learner = {"Sarsa": Sarsa(), "OLPOMDP": OLPOMDP()}[name]
        n_epochs = SMALL_EPOCHS if task.is_small else LARGE_EPOCHS
        if kind is LeftToRightTagger and not (task.is_small or task.is_handwriting):
            tuned = {type(run[0]): run for run in RUNS["ner-large"]}
            learner, n_epochs, _ = tuned[type(learner)]
        return task.accuracy(kind, learner=learner, max_iter=n_epochs)

    kinds = {"left to right": LeftToRightTagger, "order-free": OrderFreeTagger}
    print_header("tagger", "learner", *tasks)
    for (order, name), figures in thesis.TABLE_5_8.items():
        print_scores([order, name], tasks, partial(accuracy, kinds[order], name), figures)
    other_learners(tasks["ocr-small"])


def other_learners(task: Experiments) -> None:
    """Print the learners that table 5.8 lacks."""
    shown = {repr(learner) for learner in (CRank(), Sarsa(), OLPOMDP())}
    print_header("learner", "epochs", "beam", "ocr-small")
    for learner, n_epochs, beam_size in RUNS["ocr-small"]:
        if beam_size > 1 or repr(learner) not in shown:
            score = task.accuracy(learner=learner, max_iter=n_epochs, beam_size=beam_size)
            name = " ".join(repr(learner).split())
            print_row([f"`{name}`", str(n_epochs), str(beam_size), f"{100 * score:.2f}"])


def summary(tasks: Tasks) -> None:
    def multi_pass(task: Experiments) -> float:
        longest = {"n_passes": 10, "context": WIDE} if task.is_handwriting else {}
        return task.accuracy(MultiPassTagger, **longest)

    rows: dict[str, Callable[[Experiments], float]] = {
        "best baseline": lambda task: max(score(task) or 0 for score in BASELINES.values()),
        "left to right": lambda task: task.accuracy(),
        "order-free": lambda task: task.accuracy(OrderFreeTagger),
        "order-free, `completion=True`": lambda task: task.accuracy(
            OrderFreeTagger, completion=True
        ),
        "multi-pass": multi_pass,
    }
    print_header("tagger", *tasks)
    for name, figures in thesis.TABLE_5_9.items():
        print_scores([name], tasks, rows[name], figures)
