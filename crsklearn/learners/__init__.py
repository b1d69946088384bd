"""Ways to learn a policy. Pass one as the `learner` of any estimator."""

from crsklearn._public import publish as _publish
from crsklearn.learners._beam import IncrementalPerceptron, LaSO
from crsklearn.learners._chain import Chain
from crsklearn.learners._crank import CRank
from crsklearn.learners._policy_gradient import PolicyGradient
from crsklearn.learners._reinforcement import OLPOMDP, MonteCarloControl, QLearning, Sarsa
from crsklearn.learners._searn import Searn

__all__ = [
    "OLPOMDP",
    "CRank",
    "Chain",
    "IncrementalPerceptron",
    "LaSO",
    "MonteCarloControl",
    "PolicyGradient",
    "QLearning",
    "Sarsa",
    "Searn",
]
_publish(globals())
