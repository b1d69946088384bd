"""What the estimators share whose examples and features only a user's code understands."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

from sklearn.utils import Tags

from crsklearn._engine.decoding.task import Task
from crsklearn._engine.policy import ExampleIds, LinearPolicy
from crsklearn._estimator.base import EngineEstimator
from crsklearn._estimator.training import EngineModel, Holdout, TrainingSet
from crsklearn._user_code.shards import UserCodeShard
from crsklearn._user_code.symbols import SymbolTable, forget_unused, sort_choices


@dataclass(frozen=True, eq=False, kw_only=True)
class UserCodeModel(EngineModel):
    symbols: SymbolTable
    #: Whether the code yields no rewards, so that its oracle scores it.
    is_judged: bool = False

    def restricted_to(self, policy: LinearPolicy) -> Self:
        policy, symbols = forget_unused(policy, self.symbols)
        return replace(self, policy=policy, symbols=symbols)


class UserCodeTrainingSet(TrainingSet[UserCodeModel]):
    """Training adds to the `symbols` of `problem`. The model keeps those that got weights."""

    def __init__(self, make_task: Callable[[Any], Task], problem: Any) -> None:
        self._make_task, self._problem, self.task = make_task, problem, make_task(problem)
        self.made_shards: list[UserCodeShard] = []

    def make_model(self, trained: EngineModel, holdout: Holdout) -> UserCodeModel:
        model = UserCodeModel(**vars(trained), symbols=self._problem.symbols)
        if not isinstance(trained.policy, LinearPolicy):
            return model
        policy, symbols = sort_choices(trained.policy, model.symbols)
        return replace(model, symbols=symbols).restricted_to(policy)

    def shard(self, examples: ExampleIds) -> UserCodeShard:
        self.made_shards.append(
            UserCodeShard(examples, self._make_task, self._problem.part(examples))
        )
        return self.made_shards[-1]


class UserCodeEstimator(EngineEstimator[UserCodeModel]):
    """An estimator that runs a user's code.

    Parameters
    ----------
    n_jobs : int, default=None
        How many processes `predict` and `score` use, and how many shards run at once. -1 is every
        processor. It never changes a result.
    """

    _model_type = UserCodeModel

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.no_validation = True
        return tags
