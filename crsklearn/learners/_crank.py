"""CRank's parameters."""

from crsklearn._engine.decoding.episodes import Actor, Environment
from crsklearn._engine.decoding.task import Task
from crsklearn._estimator.docstrings import inherit_docs
from crsklearn._estimator.params import check_integer, check_option, check_real, store_params
from crsklearn.learners._beam_actors import LatticeActor, ViolationActor
from crsklearn.learners._crank_actor import CRankActor, Rollouts, SkippingActor
from crsklearn.learners._gradient import GradientLearner
from crsklearn.learners._losses import DECOMPOSITIONS, DISCRIMINANTS, RankingLoss

#: With embeddings an update changes thousands of weights, and most losses soon fall below this.
_LEAST_LOSS = 0.01
_HORIZON, _FARTHEST = 20, 1000


@inherit_docs
class CRank(GradientLearner):
    """Learn to rank the candidates of each decision by their costs.

    CRank plays episodes with the current weights. At each decision it takes the gradient of a
    ranking loss, and at the end of the episode it takes one step. The method is from Francis
    Maes, "Choose-Reward Algorithms: Learning the Inference Procedure".

    Where the estimator's `beam_size` is above 1 and costs come from the oracle, CRank ranks whole
    paths instead: those in the beam against the correct one.

    Parameters
    ----------
    loss : {"hinge", "perceptron", "logistic", "exponential", "softmax", "auto"}, default="auto"
        The penalty on a pair's score margin. "softmax" is the log loss of the cheapest
        candidates; it has no pairs and ignores `decomposition`. On whole paths it is the loss of a
        conditional random field, over those that the beam has kept or merged. "auto" is "softmax"
        on whole paths, with embeddings and where a tree transformer selects, and "hinge" otherwise.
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
    supervision : {"auto", "oracle", "trajectory", "heuristic", "rollout"}, default="auto"
        Where costs come from. "oracle" takes the task's. "trajectory" trusts them only on an
        optimal path, which training then stays on, and only to tell right from wrong. "rollout"
        needs only rewards: it tries each candidate and plays on. "heuristic" plays on by the
        oracle, for one that is good advice but not the best. "auto" is "oracle" at each decision
        that has one, and "rollout" at the others. In a search it takes the costs that are known
        after the episode: the nodes on the way to a solution are cheaper than the rest.
    horizon : int or "auto", default="auto"
        How many further decisions a rollout takes. "auto" is 20. In a program it now and then
        takes up to 1,000, and keeps doing so while later rewards tell the candidates apart.
    max_candidates : int, default=16
        How many candidates get a rollout. Half are the top-scored, and half are random.
    learning_rate : float or "auto", default="auto"
        The size of a step. "auto" is 0.4 for "softmax" on whole paths, and 0.12 otherwise.
        Where inputs have n < 20 features on average, it is ``(20 / n) ** (2 / 3)`` times that.
    damping : float or "auto", default="auto"
        Added to the squared gradients under "adagrad". More of it makes rare features learn
        no faster than common ones. "auto" is 5. For "softmax" on whole paths it is 30, or 300
        with embeddings.
    l1 : float, default=0.0
        Adds ``l1 * |w|`` to the loss of each episode.
    l2 : float, default=0.0
        Adds ``l2 * w**2 / 2`` to the loss of each episode.
    shrinking : bool, default=True
        Save time on what is learned: for some epochs, training skips the decisions that it wins
        by a wide margin, or the examples that have no loss.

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
        loss: str = "auto",
        decomposition: str = "most_violated_pair",
        exploration: str = "auto",
        epsilon: float = 0.1,
        supervision: str = "auto",
        horizon: int | str = "auto",
        max_candidates: int = 16,
        optimizer: str = "adagrad",
        learning_rate: float | str = "auto",
        damping: float | str = "auto",
        average: bool = True,
        l1: float = 0.0,
        l2: float = 0.0,
        dropout: float | str = "auto",
        rare_dropout: float = 1.0,
        shrinking: bool = True,
    ) -> None:
        store_params(locals())

    def _make_actor(self, env: Environment, heads: range, beam_size: int, seed: int) -> Actor:
        self._check_params()
        user = "CRank with beam_size above 1"
        if self._learns_lattices(beam_size):
            return LatticeActor(env, heads, beam_size, user=user, skips=self.shrinking)
        task, asks_task = env.task, self._asks_task()
        loss_name = self.loss
        if loss_name == "auto":
            is_soft = task.traits.wants_probabilities or task.traits.embedding_size
            loss_name = "softmax" if is_soft else "hinge"
        loss = RankingLoss(loss_name, self.decomposition)
        if beam_size > 1 and asks_task:
            margin = self.loss != "perceptron"
            return ViolationActor(
                env, heads, beam_size, loss, margin=margin, is_early=False, user=user
            )

        rollouts = None
        looks_back = self._looks_back(task)
        has_costs = task.traits.always_has_costs or looks_back
        if not asks_task or (self.supervision == "auto" and not has_costs):
            by_oracle = self.supervision == "heuristic"
            horizon = farthest = _HORIZON if self.horizon == "auto" else int(self.horizon)
            if (
                self.horizon == "auto"
                and task.traits.calls_python
                and not task.traits.has_hindsight
            ):
                farthest = _FARTHEST
            rollouts = Rollouts(env, horizon, farthest, self.max_candidates, by_oracle, seed)
        exploration = self.exploration
        if exploration == "auto":
            is_exact = task.traits.knows_every_state and self.supervision != "trajectory"
            exploration = "predicted" if is_exact or looks_back or not asks_task else "optimal"
        has_margin = loss_name == "hinge" and exploration != "epsilon_greedy"
        can_skip = task.traits.can_skip_describe or task.traits.safe_lead > 0
        skips = self.shrinking and has_margin and can_skip
        actor = (SkippingActor if skips else CRankActor)(
            env,
            heads,
            loss,
            rollouts=rollouts,
            asks_task=asks_task,
            looks_back=looks_back,
            is_binary=self.supervision == "trajectory",
            follows_costs=exploration == "optimal",
            epsilon=self.epsilon if exploration == "epsilon_greedy" else 0,
            seed=seed,
        )
        if self.shrinking and task.traits.embedding_size and loss_name == "softmax":
            actor.least_loss = _LEAST_LOSS
        return actor

    def _n_supervised_epochs(self) -> int | None:
        return 0 if self.supervision == "rollout" else None

    def _asks_task(self) -> bool:
        return self.supervision not in ("heuristic", "rollout")

    def _learns_lattices(self, beam_size: int) -> bool:
        return beam_size > 1 and self._asks_task() and self.loss in ("auto", "softmax")

    def _auto_steps(
        self, task: Task, n_active: float, beam_size: int, width: int
    ) -> dict[str, float]:
        rate, damping = 0.12, 5.0
        if self._learns_lattices(beam_size):
            rate, damping = 0.4, 300.0 if task.traits.embedding_size else 30.0
        # With few active features, each weight must move further to reach the margin.
        scarcity = 20 / min(max(n_active, 1), 20) if n_active else 1
        return {"learning_rate": rate * scarcity ** (2 / 3), "damping": damping}

    def _check_params(self) -> None:
        check_option(self, "loss", [*DISCRIMINANTS, "softmax", "auto"])
        check_option(self, "decomposition", DECOMPOSITIONS)
        check_option(self, "exploration", ["auto", "predicted", "optimal", "epsilon_greedy"])
        check_real(self, "epsilon", 0, 1, "[]")
        check_option(self, "supervision", ["auto", "oracle", "trajectory", "heuristic", "rollout"])
        if self.horizon != "auto":
            check_integer(self, "horizon", 0, 2**31 - 1)
        check_integer(self, "max_candidates", 2, 2**31 - 1)
        if self.supervision == "trajectory" and self.exploration not in ("auto", "optimal"):
            raise ValueError(
                "CRank(supervision='trajectory') knows no costs off the optimal path, so its "
                f"'exploration' must be 'auto' or 'optimal'. Got {self.exploration!r} instead."
            )

    def _looks_back(self, task: Task) -> bool:
        looks_back = task.traits.has_hindsight and self.supervision == "auto"
        if looks_back and self.exploration == "optimal":
            raise ValueError(
                f"CRank(exploration='optimal') follows costs, and those of {task.name_decision()} "
                "are known only after the episode. Use 'auto' or 'epsilon_greedy'."
            )
        return looks_back
