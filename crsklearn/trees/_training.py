"""What the training sets of both methods share."""

from crsklearn._estimator.training import EngineModel, Holdout, TrainingSet
from crsklearn.trees._audit import Audit
from crsklearn.trees._model import Method, TreeModel

KEYS_ADVICE = "Check that no tag or key is a value, such as an id."


class TreeTrainingSet(TrainingSet[TreeModel]):
    method: Method
    audit: Audit

    def make_model(self, trained: EngineModel, holdout: Holdout) -> TreeModel:
        return TreeModel(
            **vars(trained),
            method_=self.method.kind,
            source_format_=self.method.reader.kind,
            explained_=self.audit.explained,
            untraced_=self.audit.untraced,
            method=self.method,
        )
