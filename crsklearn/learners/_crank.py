"""CRank's parameters."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.learner import Learner, ShrinkingTraining, Training
from crsklearn._engine.losses import DECOMPOSITIONS, DISCRIMINANTS, RankingLoss
from crsklearn._engine.optimizer import Optimizer
from crsklearn._engine.rows import Rows
from crsklearn._engine.task import Task
from crsklearn._params import check_flag, check_option, check_real
from crsklearn.learners._crank_actor import CRankActor


class CRank(Learner):
    """Learn to rank the candidates of each decision by their costs.

    CRank plays episodes with the current weights. At each decision it takes the gradient of a
    ranking loss, and at the end of the episode it takes one step. The method is from Francis
    Maes, "Choose-Reward Algorithms: Learning the Inference Procedure".

    Parameters
    ----------
    loss : {"hinge", "perceptron", "logistic", "exponential", "softmax"}, default="hinge"
        The penalty on a pair's score margin. "softmax" is the log loss of the cheapest
        candidates; it has no pairs and ignores `decomposition`.
    decomposition : {"most_violated_pair", "all_pairs", "best_against_all"}, \
default="most_violated_pair"
        Which pairs of a cheaper and a dearer candidate count: the one with the largest loss,
        all, or those that include the top-scored candidate.
    exploration : {"auto", "predicted", "optimal", "epsilon_greedy"}, default="auto"
        Which candidate is taken in training: the top-scored one, the cheapest, or the top-scored
        one with a random one now and then. "auto" is "predicted" wherever the task knows the
        costs in every state, so that the model learns to recover from its own mistakes, and
        "optimal" elsewhere.
    epsilon : float, default=0.1
        The share of random decisions under "epsilon_greedy".
    optimizer : {"adagrad", "constant"}, default="adagrad"
        "adagrad" divides each feature's rate by the root of its squared gradients so far.
        "constant" applies `learning_rate` to the mean gradient of the episode's decisions.
    learning_rate : float, default=0.12
        The size of a step.
    damping : float, default=5.0
        Added to the squared gradients under "adagrad". More of it makes rare features learn
        no faster than common ones.
    average : bool, default=True
        Predict with the average of the weights over training, in which later ones count more.
    l1, l2 : float, default=0.0
        The penalties ``l1 * |w|`` and ``l2 * w**2 / 2``, added to the loss of each episode.
    dropout : float or "auto", default="auto"
        The probability that training leaves an input feature out of a decision. "auto" is 0.1
        for wide, dense input such as pixels and embeddings, whose features back each other up,
        and 0 otherwise.
    rare_dropout : float, default=1.0
        Training also leaves out an input feature that occurs n times with probability
        ``rare_dropout / (rare_dropout + n)``, which prepares the model for unseen ones.
    shrinking : bool, default=True
        Save time on what is learned: an example whose last k episodes had no loss sits out the
        next k epochs.

    Examples
    --------
    >>> from crsklearn import LeftToRightTagger
    >>> from crsklearn.learners import CRank
    >>> X = [[{"word": "dogs"}, {"word": "bark"}]] * 5
    >>> y = [["noun", "verb"]] * 5
    >>> tagger = LeftToRightTagger(learner=CRank(loss="softmax"), random_state=0)
    >>> tagger.fit(X, y).predict(X[:1])
    [['noun', 'verb']]
    """

    def __init__(
        self,
        *,
        loss: str = "hinge",
        decomposition: str = "most_violated_pair",
        exploration: str = "auto",
        epsilon: float = 0.1,
        optimizer: str = "adagrad",
        learning_rate: float = 0.12,
        damping: float = 5.0,
        average: bool = True,
        l1: float = 0.0,
        l2: float = 0.0,
        dropout: float | str = "auto",
        rare_dropout: float = 1.0,
        shrinking: bool = True,
    ) -> None:
        self.loss = loss
        self.decomposition = decomposition
        self.exploration = exploration
        self.epsilon = epsilon
        self.optimizer = optimizer
        self.learning_rate = learning_rate
        self.damping = damping
        self.average = average
        self.l1 = l1
        self.l2 = l2
        self.dropout = dropout
        self.rare_dropout = rare_dropout
        self.shrinking = shrinking

    def _start(self, task: Task, seed: int) -> Training:
        self._check_params()
        settings = {
            "adaptive": self.optimizer == "adagrad",
            "average": self.average,
            "rate": self.learning_rate,
            "damping": self.damping,
            "l1": self.l1,
            "l2": self.l2,
        }
        optimizers = [Optimizer(n_inputs, width, settings) for n_inputs, width in task.heads]
        exploration = self.exploration
        if exploration == "auto":
            exploration = "predicted" if task.knows_every_state else "optimal"
        actor = CRankActor(
            Rows(optimizers, self._dropout_rates(task), seed),
            RankingLoss(self.loss, self.decomposition),
            follows_oracle=exploration == "optimal",
            epsilon=self.epsilon if self.exploration == "epsilon_greedy" else 0,
            seed=seed + 1,
        )
        return (ShrinkingTraining if self.shrinking else Training)(task, actor, optimizers)

    def _dropout_rates(self, task: Task) -> NDArray[np.float64] | None:
        counts, n_inputs = task.input_counts()
        dropout = self.dropout
        if isinstance(dropout, str):
            n_active = counts.sum() / max(n_inputs, 1)
            dropout = 0.1 if n_active >= max(16, len(counts) / 20) else 0
        counts = np.maximum(counts, 1)
        if not dropout and not self.rare_dropout:
            return None
        return 1 - (1 - dropout) * counts / (counts + self.rare_dropout)

    def _check_params(self) -> None:
        check_option(self, "loss", [*DISCRIMINANTS, "softmax"])
        check_option(self, "decomposition", DECOMPOSITIONS)
        check_option(self, "exploration", ["auto", "predicted", "optimal", "epsilon_greedy"])
        check_option(self, "optimizer", ["adagrad", "constant"])
        check_flag(self, "average")
        check_flag(self, "shrinking")
        check_real(self, "epsilon", 0, 1, "[]")
        check_real(self, "learning_rate", 0, 1e6, "(]")
        check_real(self, "damping", 1e-12)
        if self.dropout != "auto":
            check_real(self, "dropout", 0, 1)
        for name in ("l1", "l2", "rare_dropout"):
            check_real(self, name, 0)
