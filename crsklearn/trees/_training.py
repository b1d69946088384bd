"""What the training sets of both methods share."""

from dataclasses import replace
from functools import cached_property

from crsklearn._engine.policy import LinearPolicy
from crsklearn._estimator.state import to_state
from crsklearn._estimator.stored import checksum
from crsklearn._estimator.training import EngineModel, Holdout, TrainingSet
from crsklearn.trees._audit import Audit
from crsklearn.trees._model import Method, TreeModel

KEYS_ADVICE = "Check that no tag or key is a value, such as an id."


class TreeTrainingSet(TrainingSet[TreeModel]):
    method: Method
    audit: Audit
    earlier: TreeModel | None = None
    for_other_sites: TreeModel | None = None

    def make_model(self, trained: EngineModel, holdout: Holdout) -> TreeModel:
        return TreeModel(
            **vars(trained),
            method_=self.method.kind,
            source_format_=self.method.reader.kind,
            explained_=self.audit.explained,
            untraced_=self.audit.untraced,
            method=self.method,
            origin=self.origin,
            for_other_sites=self.for_other_sites,
        )

    def finish(self, model: TreeModel) -> TreeModel:
        return model.trimmed()

    @cached_property
    def origin(self) -> int:
        return checksum(to_state(replace(self.method, confidence=None)))

    def initial_policy(self, earlier: LinearPolicy) -> LinearPolicy:
        assert self.earlier is not None
        is_left = self.method.table.has(self.earlier.method.table)
        pairs = zip(earlier.heads, self.task.traits.heads, strict=True)
        heads = [each.spread(is_left) if n_inputs else each for each, (n_inputs, _) in pairs]
        return replace(earlier, heads=heads)
