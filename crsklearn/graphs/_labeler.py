"""The public estimator for graphs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from crsklearn._base import EngineEstimator
from crsklearn._constraints import read_constraints
from crsklearn._engine.learner import Examples, Learner, LinearPolicy
from crsklearn._engine.pruning import select_inputs, used_inputs
from crsklearn._params import check_integer, check_option, refuse
from crsklearn._parts import in_threads
from crsklearn._persistence import Storable
from crsklearn._ragged import Predictions
from crsklearn._shards import Shard
from crsklearn._tagging import TaggerMixin, Targets
from crsklearn.features._encoder import Encoder
from crsklearn.graphs._input import read_graphs
from crsklearn.graphs._narrator import GraphNarrator
from crsklearn.graphs._problem import GraphProblem
from crsklearn.graphs._smoothing import N_VIEWS, with_surroundings
from crsklearn.graphs._task import GraphTask


class GraphLabeler(TaggerMixin, EngineEstimator):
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
    learner : learner, default=None
        How to learn: an object from `crsklearn.learners`. None means ``CRank()``.
    max_iter : int, default=10
        The number of epochs. In each, every share hides every label at least once.
    early_stopping : bool, default=False
        Hold some labelled nodes out, stop when their accuracy stalls, and keep the best epoch.
    validation_fraction : float, default=0.1
        The share of labelled nodes that `early_stopping` holds out.
    n_iter_no_change : int, default=5
        How many epochs without a gain `early_stopping` waits.
    warm_start : bool, default=False
        Let `fit` go on from the fitted model, also with new features and labels.
    n_shards : int, default=1
        Into how many parts `fit` divides the graphs, to learn from at once and mix each epoch.
    n_jobs : int, default=None
        How many threads `predict` uses, and how many shards run at once. -1 is every processor.
        It never changes a result.
    random_state : int, RandomState or None, default=None
        Seeds the hiding, shuffling, dropout and exploration. The same integer gives the same model.
    verbose : int, default=0
        Show a progress bar if not 0.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted.
    history_ : list of dict
        For each epoch its number ("epoch"), the mean "loss" of a decision, the accuracy while
        training ("train_score") and, under `early_stopping`, the "validation_score".
    n_iter_ : int
        The number of epochs that were run.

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

    _narrator = GraphNarrator
    _stored_as: ClassVar[dict[str, type[Storable]]] = {
        **EngineEstimator._stored_as,
        "_encoder": Encoder,
    }
    _stored_within: ClassVar[dict[str, range]] = {
        **EngineEstimator._stored_within,
        "_n_hops": range(101),
        "_n_passes": range(101),
    }

    _encoder: Encoder
    _labels: list[Any]
    _n_hops: int
    _n_passes: int  # 0 for any order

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
        self.order = order
        self.n_passes = n_passes
        self.n_hops = n_hops
        self.hidden_fractions = hidden_fractions
        self.learner = learner
        self.max_iter = max_iter
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.warm_start = warm_start
        self.n_shards = n_shards
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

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
        self._check_params(y)
        resumes = self._resumes()
        encoder = self._encoder.copy() if resumes else Encoder()
        nodes, edges = read_graphs(X, encoder, grow=True)
        targets = Targets.read(y, sample_weight, nodes.offsets, self._labels if resumes else ())
        classes = targets.classes()
        random = check_random_state(self.random_state)
        held_out = np.zeros(len(targets.truth), bool)
        if self.early_stopping:
            held_out[self._split(np.flatnonzero(targets.weights), random)[1]] = True
        problem = GraphProblem.for_training(
            with_surroundings(nodes, encoder.n_features, edges, self.n_hops),
            N_VIEWS * encoder.n_features,
            edges,
            targets,
            held_out,
            shares=self.hidden_fractions,
            seed=random.randint(2**31 - 1),
        )
        n_passes = int(self.n_passes) if self.order == "passes" else 0

        def cut(examples: Examples) -> Shard:
            part, inputs = problem.part(examples)
            return Shard(examples, partial(GraphTask, part, n_passes), inputs)

        return self._train(
            GraphTask(problem, n_passes),
            cut,
            groups=problem.nodes.pieces[:, -1],
            held_out=np.flatnonzero(problem.episodes[:, -1]),
            classes_=classes,
            _encoder=encoder,
            _labels=targets.labels,
            _n_hops=int(self.n_hops),
            _n_passes=n_passes,
        )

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
        check_is_fitted(self)
        return in_threads(self, self._predict, X, known, by_tokens=False)

    def _predict(self, X: Any, known: Any) -> Predictions[list[Any]]:
        task = self._pose(X, known)
        self._play(task)
        return Predictions(task.named_labels(self._labels))

    def _pose(self, X: Any, known: Any) -> GraphTask:
        nodes, edges = read_graphs(X, self._encoder, grow=False)
        offsets, n_features = nodes.offsets, self._encoder.n_features
        given = np.full(offsets[-1], -1, np.int32)
        if (mask := read_constraints(known, None, self._labels, offsets)) is not None:
            given = np.where(mask.sum(axis=1) == 1, mask.argmax(axis=1), -1).astype(np.int32)
        nodes = with_surroundings(nodes, n_features, edges, self._n_hops)
        problem = GraphProblem.for_prediction(
            nodes, N_VIEWS * n_features, edges, len(self._labels), given
        )
        return GraphTask(problem, self._n_passes)

    def _adopt_pruned(self, policy: LinearPolicy) -> None:
        encoder = self._encoder
        if encoder.is_named:
            keep = np.logical_or.reduce(used_inputs(policy.heads).reshape(-1, N_VIEWS), axis=1)
            heads = [select_inputs(weights, keep.repeat(N_VIEWS)) for weights in policy.heads]
            policy, encoder = policy._replace(heads=heads), encoder.select(keep)
        self._policy, self._encoder = policy, encoder

    def _check_params(self, y: Any) -> None:
        self._check_engine_params(y)
        check_option(self, "order", ["passes", "free"])
        check_integer(self, "n_passes", 1, 100)
        check_integer(self, "n_hops", 0, 100)
        shares = self.hidden_fractions if isinstance(self.hidden_fractions, list | tuple) else []
        if not shares or not all(isinstance(s, Real) and 0.001 <= float(s) <= 1 for s in shares):
            refuse(self, "hidden_fractions", "a list of shares from 0.001 to 1")
