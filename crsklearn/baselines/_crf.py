"""The linear-chain conditional random field."""

from typing import Any

import numpy as np

from crsklearn._estimator.docstrings import inherit_docs
from crsklearn._estimator.params import check_real, store_params
from crsklearn.baselines._chain import ChainTagger, Solver
from crsklearn.baselines._examples import LabelledTokens
from crsklearn.baselines._losses import Likelihood
from crsklearn.baselines._owlqn import OWLQN
from crsklearn.baselines._weights import ChainWeights, zero_weights

#: The number of iterations over which progress is compared with `tol`.
_PERIOD = 10


@inherit_docs
class CRFTagger(ChainTagger):
    """A linear-chain conditional random field, fitted by L-BFGS.

    It minimises the negative log-likelihood of the labels, summed over the sequences, plus
    ``l1 * sum(abs(w)) + l2 * sum(w ** 2)``. There is a weight for each pair of labels, and for
    each feature with each label that it has in training, even as False. That is CRFsuite's
    objective with ``all_possible_transitions=True``. Unnamed columns, such as an array's, are
    joined by a constant one, in place of the "bias" that feature dicts usually have.

    Parameters
    ----------
    l1 : float, default=0.1
        The L1 penalty, CRFsuite's `c1`. It sets most weights to zero, which keeps a model small.
    l2 : float, default=0.1
        The L2 penalty, CRFsuite's `c2`.
    max_iter : int, default=100
        The most iterations.
    tol : float, default=1e-5
        Stop once ten iterations have lowered the objective by less than this share of it.

    Attributes
    ----------
    history_ : list of dict
        For each iteration, its number as "epoch" and the objective as "loss".
    n_iter_ : int
        The number of iterations run.

    Notes
    -----
    The likelihood sums over the labels that are not known. A sequence of weight 2 counts as two.
    A feature over 100 times larger than the typical one is penalised as if scaled down to it.

    Within a sequence, each distinct weight adds the likelihood of the labels with at least that
    weight, times its excess over the next lower one. Each costs a pass over the sequence.

    CRFsuite drops a (feature, label) pair whose values add up to less than zero. It is kept here,
    which matters for embeddings.

    References
    ----------
    Lafferty, McCallum and Pereira, "Conditional Random Fields: Probabilistic Models for
    Segmenting and Labeling Sequence Data".

    Examples
    --------
    >>> from crsklearn.baselines import CRFTagger
    >>> X = [[{"word": "dogs"}, {"word": "bark"}], [{"word": "cats"}, {"word": "purr"}]]
    >>> tagger = CRFTagger().fit(X, [["NOUN", "VERB"], ["NOUN", "VERB"]])
    >>> tagger.predict([[{"word": "cats"}, {"word": "sleep"}]])
    [['NOUN', 'VERB']]
    >>> tagger.predict_proba([[{"word": "cats"}, {"word": "sleep"}]])[0].round(1)
    array([[0.8, 0.2],
           [0.2, 0.8]])
    """

    _keeps_zeros = True

    def __init__(
        self,
        *,
        l1: float = 0.1,
        l2: float = 0.1,
        max_iter: int = 100,
        tol: float = 1e-5,
        verbose: int = 0,
    ) -> None:
        store_params(locals())

    def _check_params(self, y: Any) -> None:
        super()._check_params(y)
        for name in ("l1", "l2", "tol"):
            check_real(self, name, 0)

    def _start(self, examples: LabelledTokens) -> Solver:
        return MaximumLikelihood(examples, float(self.l1), float(self.l2), float(self.tol))


class MaximumLikelihood:
    """Optimises the attested weights. The other cells of full rows stay at zero."""

    def __init__(self, examples: LabelledTokens, l1: float, l2: float, tol: float) -> None:
        weights, places = zero_weights(examples)
        # The minimum does not depend on the objective's unit, but its squares could overflow.
        unit = max(float(examples.importance.max()), l1, l2)
        examples = examples._replace(importance=examples.importance / unit)
        loss = Likelihood(examples, weights, places)
        self._layout, self._places, self._unit, self._tol = weights, places, unit, tol
        self._optimizer = OWLQN(loss, len(places), l1 / unit, l2 / unit)
        self._values = [self._optimizer.value]
        self.has_converged = False

    def iterate(self) -> float:
        has_moved = self._optimizer.step()
        value = self._optimizer.value
        self._values.append(value)
        gain = self._values[-1 - _PERIOD] - value if len(self._values) > _PERIOD else np.inf
        self.has_converged = not has_moved or gain < self._tol * value
        return value * self._unit

    def weights(self) -> ChainWeights:
        parameters = np.zeros_like(self._layout.parameters)
        parameters[self._places] = self._optimizer.x
        return self._layout.with_parameters(parameters)
