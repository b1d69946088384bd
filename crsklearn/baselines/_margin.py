"""The structured perceptron and the structured SVM, which learn from best labellings."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from crsklearn._estimator.docstrings import inherit_docs
from crsklearn._estimator.params import check_real, store_params
from crsklearn._input.ragged import join_ranges
from crsklearn._labelling.problem import cut_evenly
from crsklearn._labelling.temperature import fit_temperature
from crsklearn.baselines._chain import ChainTagger, Solver
from crsklearn.baselines._examples import LabelledTokens
from crsklearn.baselines._lattice import TRANSITION_RANGE, Lattice
from crsklearn.baselines._losses import FrankWolfe, PathLearner, Perceptron
from crsklearn.baselines._weights import ChainWeights, zero_weights

#: A (start, end) row for each run of tokens.
Pieces = NDArray[np.int64]

#: The temperature is fitted on this share of the pieces, or on as many as have this many tokens.
_HELD_OUT_SHARE, _HELD_OUT_TOKENS = 0.1, 10_000
_CALIBRATION_ROUNDS = 10


class MarginTagger(ChainTagger):
    """Fits twice: without some pieces, which then show the scores' temperature, and on all.

    Parameters
    ----------
    random_state : int, RandomState or None, default=None
        Decides the order of the sequences, and those that calibrate `predict_proba`.
    """

    random_state: Any

    def _learner(
        self, examples: LabelledTokens, weights: ChainWeights, pieces: Pieces
    ) -> PathLearner:
        raise NotImplementedError

    def _start(self, examples: LabelledTokens) -> Solver:
        random = check_random_state(self.random_state)
        pieces = random.permutation(labelled_pieces(examples))
        enough = np.searchsorted(np.diff(pieces).cumsum(), _HELD_OUT_TOKENS) + 1
        held_out = pieces[: min(int(np.ceil(_HELD_OUT_SHARE * len(pieces))), enough)]
        offsets, rows = join_ranges(held_out[:, 0], held_out[:, 1])

        trial = OnlineSolver(self._learner, examples.without(rows), random, temperature=1)
        for _ in range(self.max_iter):
            trial.iterate()
        unseen = examples._replace(
            tokens=examples.tokens.take(rows, offsets), truth=examples.truth[rows]
        )
        temperature = chain_temperature(trial.average(), unseen)
        del trial
        return OnlineSolver(self._learner, examples, random, temperature)


@inherit_docs
class StructuredPerceptronTagger(MarginTagger):
    """The averaged structured perceptron on a linear chain.

    Wherever the best labelling is wrong, the weights gain the true one's features and lose its.

    Parameters
    ----------
    max_iter : int, default=10
        The number of passes over the data.

    Attributes
    ----------
    history_ : list of dict
        For each pass, its number as "epoch" and the weight of the mistagged tokens as "loss".

    Notes
    -----
    It learns from each run of labelled tokens as from a sequence. `predict_proba` gives the
    marginals of a CRF with the same weights over a temperature, which is fitted on held-out
    sequences after a trial fit without them.

    That trial leaves out a tenth of the sequences, or about 10,000 tokens at most, and doubles the
    time of `fit`. An update is multiplied by the mean weight of the wrong tokens.

    References
    ----------
    Collins, "Discriminative Training Methods for Hidden Markov Models".

    Examples
    --------
    >>> from crsklearn.baselines import StructuredPerceptronTagger
    >>> X = [[{"word": "dogs"}, {"word": "bark"}], [{"word": "cats"}, {"word": "purr"}]]
    >>> y = [["NOUN", "VERB"], ["NOUN", "VERB"]]
    >>> tagger = StructuredPerceptronTagger(random_state=0).fit(X, y)
    >>> tagger.predict([[{"word": "cats"}, {"word": "sleep"}]])
    [['NOUN', 'VERB']]
    """

    def __init__(self, *, max_iter: int = 10, random_state: Any = None, verbose: int = 0) -> None:
        store_params(locals())

    def _learner(
        self, examples: LabelledTokens, weights: ChainWeights, pieces: Pieces
    ) -> PathLearner:
        return Perceptron(examples, weights, pieces)


@inherit_docs
class StructuredSVMTagger(MarginTagger):
    """A structured support vector machine on a linear chain.

    The true labelling should outscore each other one by its number of mistakes. It minimises
    ``sum(w ** 2) / 2`` plus `C` times each sequence's worst shortfall, by Frank-Wolfe steps on
    the dual, so there is no learning rate to tune.

    Parameters
    ----------
    C : float, default=0.1
        The price of a shortfall. Less means stronger regularisation.
    max_iter : int, default=20
        The number of passes over the data.

    Attributes
    ----------
    history_ : list of dict
        For each pass, its number as "epoch" and the sum of the shortfalls that it met as "loss".

    Notes
    -----
    Unknown labels and `predict_proba` are treated as in `StructuredPerceptronTagger`.

    A sequence's greatest weight multiplies `C`, and a mistake costs its token's share of that
    weight.

    References
    ----------
    Taskar, Guestrin and Koller, "Max-Margin Markov Networks". Lacoste-Julien, Jaggi, Schmidt and
    Pletscher, "Block-Coordinate Frank-Wolfe Optimization for Structural SVMs".

    Examples
    --------
    >>> from crsklearn.baselines import StructuredSVMTagger
    >>> X = [[{"word": "dogs"}, {"word": "bark"}], [{"word": "cats"}, {"word": "purr"}]]
    >>> y = [["NOUN", "VERB"], ["NOUN", "VERB"]]
    >>> tagger = StructuredSVMTagger(random_state=0).fit(X, y)
    >>> tagger.predict([[{"word": "cats"}, {"word": "sleep"}]])
    [['NOUN', 'VERB']]
    """

    def __init__(
        self, *, C: float = 0.1, max_iter: int = 20, random_state: Any = None, verbose: int = 0
    ) -> None:
        store_params(locals())

    def _check_params(self, y: Any) -> None:
        super()._check_params(y)
        check_real(self, "C", 0, ends="()")

    def _learner(
        self, examples: LabelledTokens, weights: ChainWeights, pieces: Pieces
    ) -> PathLearner:
        return FrankWolfe(examples, weights, pieces, float(self.C))


class OnlineSolver:
    """Passes over the labelled pieces, each in a new order."""

    has_converged = False

    def __init__(
        self,
        make_learner: Callable[[LabelledTokens, ChainWeights, Pieces], PathLearner],
        examples: LabelledTokens,
        random: np.random.RandomState,
        temperature: float,
    ) -> None:
        pieces = labelled_pieces(examples)
        self._layout, _ = zero_weights(examples)
        self._learner = make_learner(examples, self._layout, pieces)
        self._n_pieces, self._random, self._temperature = len(pieces), random, temperature

    def iterate(self) -> float:
        return self._learner.epoch(self._random.permutation(self._n_pieces).astype(np.int64))

    def average(self) -> ChainWeights:
        return self._layout.with_parameters(self._learner.average())

    def weights(self) -> ChainWeights:
        return _at_temperature(self.average(), self._temperature)


def labelled_pieces(examples: LabelledTokens) -> Pieces:
    """Find the runs of labelled tokens within sequences, and cut the long ones evenly."""
    is_known = np.concatenate([[False], examples.truth >= 0, [False]])
    is_joined = is_known[:-1] & is_known[1:]
    is_joined[examples.tokens.offsets] = False
    starts = np.flatnonzero(is_known[1:] & ~is_joined)
    lengths = np.flatnonzero(is_known[:-1] & ~is_joined) - starts
    return np.column_stack(cut_evenly(starts, lengths)[1:]).astype(np.int64)


def chain_temperature(weights: ChainWeights, unseen: LabelledTokens) -> float:
    """Find the temperature at which the marginals of `unseen` need no further one."""
    # Log-marginals are nearly proportional to the weights, so each round corrects most of the
    # error. The first temperature is high enough for no marginal to round to zero.
    temperature = float(np.abs(weights.parameters).max()) or 1.0
    for _ in range(_CALIBRATION_ROUNDS):
        marginals = Lattice(unseen.tokens, _at_temperature(weights, temperature)).marginals()
        correction = fit_temperature(np.log(np.maximum(marginals, 1e-300)), unseen.truth)
        temperature *= correction
        if abs(correction - 1) < 0.02:
            break
    return temperature


def _at_temperature(weights: ChainWeights, temperature: float) -> ChainWeights:
    """Divide by the temperature, or by the least one under which marginals are exact."""
    least = float(np.ptp(weights.transitions)) / TRANSITION_RANGE
    return weights.with_parameters(weights.parameters / max(temperature, least))
