"""The base of the estimators whose examples and features only a user's code understands."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar, Self

from sklearn.utils import Tags

from crsklearn._base import EngineEstimator
from crsklearn._engine.learner import Examples, LinearPolicy
from crsklearn._engine.task import Task
from crsklearn._shards import Shard
from crsklearn._user_code.lexicon import Lexicon, forget_unused


class UserCodeEstimator(EngineEstimator):
    _stored_as: ClassVar[dict[str, Any]] = {**EngineEstimator._stored_as, "_lexicon": Lexicon}

    _lexicon: Lexicon

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.no_validation = True
        return tags

    def _train_naming(self, task: Task, cut: Callable[[Examples], Shard], lexicon: Lexicon) -> Self:
        """Train on a task that grows `lexicon`, and keep only the names that got weights."""
        self._train(task, cut, _lexicon=lexicon)
        if isinstance(self._policy, LinearPolicy):
            self._adopt_pruned(self._policy)
        return self

    def _adopt_pruned(self, policy: LinearPolicy) -> None:
        self._policy, self._lexicon = forget_unused(policy, self._lexicon)
