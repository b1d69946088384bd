"""The learners that correct a beam search."""

from crsklearn._engine.decoding.episodes import Environment
from crsklearn._estimator.docstrings import inherit_docs
from crsklearn._estimator.params import check_option, store_params
from crsklearn.learners._beam_actors import LaSOActor, ViolationActor
from crsklearn.learners._gradient import GradientLearner
from crsklearn.learners._losses import RankingLoss


@inherit_docs
class IncrementalPerceptron(GradientLearner):
    """Move the weights towards a correct partial output that the beam has ranked too low.

    The beam's width is the estimator's `beam_size`. The method is from Collins and Roark,
    "Incremental Parsing with the Perceptron Algorithm", and "max_violation" from Huang, Fayong
    and Guo, "Structured Perceptron with Inexact Search".

    Parameters
    ----------
    update : {"max_violation", "early"}, default="max_violation"
        Which step of the search is corrected: the one at which the correct path lags most, or
        the first at which it has left the beam. If it never has, the last step is.

    Examples
    --------
    >>> from crsklearn import LeftToRightTagger
    >>> from crsklearn.learners import IncrementalPerceptron
    >>> X, y = [[{"word": "dogs"}, {"word": "bark"}]] * 20, [["noun", "verb"]] * 20
    >>> tagger = LeftToRightTagger(beam_size=4, learner=IncrementalPerceptron(), random_state=0)
    >>> tagger.fit(X, y).predict(X[:1])
    [['noun', 'verb']]
    """

    def __init__(
        self,
        *,
        update: str = "max_violation",
        optimizer: str = "adagrad",
        learning_rate: float = 0.12,
        average: bool = True,
        dropout: float | str = "auto",
        rare_dropout: float = 1.0,
    ) -> None:
        store_params(locals())

    def _make_actor(
        self, env: Environment, heads: range, beam_size: int, seed: int
    ) -> ViolationActor:
        check_option(self, "update", ["max_violation", "early"])
        return ViolationActor(
            env,
            heads,
            beam_size,
            RankingLoss("perceptron", "most_violated_pair"),
            margin=0,
            is_early=self.update == "early",
            user="IncrementalPerceptron",
        )


@inherit_docs
class LaSO(GradientLearner):
    """Correct the search whenever its beam has lost every good path, and go on from those.

    A path is good if it can still reach the correct output. An update moves the weights from the
    mean of the beam to the mean of the good paths. The beam's width is the estimator's
    `beam_size`. The method is from Daumé and Marcu, "Learning as Search Optimization".

    Parameters
    ----------
    update : {"large_margin", "perceptron"}, default="large_margin"
        With "large_margin", training adds its cost to the score of each wrong path.

    Examples
    --------
    >>> from crsklearn import LeftToRightTagger
    >>> from crsklearn.learners import LaSO
    >>> X, y = [[{"word": "dogs"}, {"word": "bark"}]] * 20, [["noun", "verb"]] * 20
    >>> tagger = LeftToRightTagger(beam_size=4, learner=LaSO(), random_state=0)
    >>> tagger.fit(X, y).predict(X[:1])
    [['noun', 'verb']]
    """

    def __init__(
        self,
        *,
        update: str = "large_margin",
        optimizer: str = "adagrad",
        learning_rate: float = 0.12,
        average: bool = True,
        dropout: float | str = "auto",
        rare_dropout: float = 1.0,
    ) -> None:
        store_params(locals())

    def _make_actor(self, env: Environment, heads: range, beam_size: int, seed: int) -> LaSOActor:
        check_option(self, "update", ["large_margin", "perceptron"])
        return LaSOActor(env, heads, beam_size, margin=self.update == "large_margin")
