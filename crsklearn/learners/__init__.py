"""Ways to learn a policy. Pass one as the `learner` of any estimator."""

from crsklearn.learners._crank import CRank

__all__ = ["CRank"]
