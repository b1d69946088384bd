"""The public estimator for graphs."""

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, Self

from crsklearn._estimator.base import EngineEstimator
from crsklearn._estimator.docstrings import inherit_docs
from crsklearn._estimator.learner import Learner
from crsklearn._estimator.params import check_integer, check_option, refuse, store_params
from crsklearn._input.ragged import Predictions
from crsklearn._labelling.targets import TaggerMixin
from crsklearn._parallel.prediction import in_threads
from crsklearn.graphs._explainer import GraphExplainer
from crsklearn.graphs._model import GraphModel, GraphTrainingSet


@inherit_docs
class GraphLabeler(TaggerMixin, EngineEstimator[GraphModel]):
    """Label the nodes of graphs, from their features and their neighbours' features and labels.

    It learns from any number of graphs, also from a single one that is partly labelled.

    Parameters
    ----------
    order : {"passes", "free"}, default="passes"
        Go over all nodes `n_passes` times, or label each once, the surest first.
    n_passes : int, default=2
        How many times each node is labelled, in passes.
    n_hops : int, default=2
        Over how many edges features are averaged. With 0 a node sees only its own.
    hidden_fractions : list of float, default=(1.0, 0.2)
        The shares of a graph's known labels that training hides, and predicts from the rest. Match
        them to what `predict` will lack: 1.0 for new graphs, and a small share to fill in this one.
    max_iter : int, default=10
        The number of epochs. In each, every share hides every label at least once.
    early_stopping : bool, default=False
        Hold some labelled nodes out, stop when their accuracy stalls, and keep the best epoch.
    validation_fraction : float, default=0.1
        The share of labelled nodes that `early_stopping` holds out.
    n_shards : int, default=1
        Into how many parts `fit` divides the graphs, to learn from at the same time.
    random_state : int, RandomState or None, default=None
        Seeds the hiding, shuffling, dropout and exploration. The same integer gives the same model.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted.
    history_ : list of dict
        For each epoch its number ("epoch"), the mean "loss" of a decision, the accuracy while
        training ("train_score") and, under `early_stopping`, the "validation_score".

    Examples
    --------
    Two cliques of nodes without features, with one label missing in each:

    >>> import numpy as np
    >>> from crsklearn import GraphLabeler
    >>> X = [([{}] * 12, np.kron(np.eye(2), np.ones((6, 6))))]
    >>> y = [["red"] * 5 + [None, None] + ["blue"] * 5]
    >>> GraphLabeler(random_state=0).fit(X, y).predict(X, known=y)[0][5:7]
    ['red', 'blue']
    """

    _explainer = GraphExplainer
    _model_type = GraphModel

    def __init__(
        self,
        *,
        order: str = "passes",
        n_passes: int = 2,
        n_hops: int = 2,
        hidden_fractions: Sequence[float] = (1.0, 0.2),
        learner: Learner | None = None,
        max_iter: int = 10,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 5,
        warm_start: bool = False,
        n_shards: int = 1,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        store_params(locals())

    def fit(self, X: Iterable[Any], y: Iterable[Any], sample_weight: Any = None) -> Self:
        """Learn to label nodes.

        Parameters
        ----------
        X : iterable of (features, adjacency)
            For each graph its nodes' features, in any form that a tagger takes for one sequence,
            and a square sparse matrix or array of edge weights. Edges count in both directions.
        y : iterable of label sequences
            A string or an integer for each node, or None where it is not known.
        sample_weight : iterable, default=None
            A weight for each graph, or a sequence of weights for its nodes.

        Returns
        -------
        self
        """
        self._fit(X, y, sample_weight)
        return self

    def predict(self, X: Iterable[Any], *, known: Any = None) -> Predictions[list[Any]]:
        """Label the nodes of graphs.

        Parameters
        ----------
        X : iterable of (features, adjacency)
            Graphs like those given to `fit`.
        known : iterable of label sequences, default=None
            For each node its label, which it keeps and its neighbours see, or None.

        Returns
        -------
        list of lists
            The labels of each graph's nodes.
        """
        return in_threads(self, self._current_model().predict, X, known, by_tokens=False)

    def _training_set(
        self, X: Any, y: Any, sample_weight: Any, earlier: GraphModel | None
    ) -> GraphTrainingSet:
        return GraphTrainingSet(self, X, y, sample_weight, earlier)

    def _check_params(self, y: Any) -> None:
        super()._check_params(y)
        check_option(self, "order", ["passes", "free"])
        check_integer(self, "n_passes", 1, 100)
        check_integer(self, "n_hops", 0, 100)
        shares = self.hidden_fractions if isinstance(self.hidden_fractions, list | tuple) else []
        if not shares or not all(isinstance(s, Real) and 0.001 <= float(s) <= 1 for s in shares):
            refuse(self, "hidden_fractions", "a list of shares from 0.001 to 1")
