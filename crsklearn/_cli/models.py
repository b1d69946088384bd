"""Which kind of model a name or a stored file stands for."""

import pickle
from argparse import Namespace
from pathlib import Path
from typing import Any

from sklearn.pipeline import Pipeline, make_pipeline

from crsklearn._cli.kind import Kind
from crsklearn._cli.records import Records
from crsklearn._cli.sentences import Dependencies, Tags
from crsklearn._cli.texts import Relations, Spans
from crsklearn._labelling.targets import TaggerMixin
from crsklearn.features import TokenFeatures
from crsklearn.inspection._models import unwrap
from crsklearn.parsing._parser import DependencyParser
from crsklearn.relations._extractor import RelationExtractor
from crsklearn.spans._extractor import SpanExtractor
from crsklearn.trees._transformer import TreeTransformer

KINDS: dict[str, type[Kind]] = {
    "spans": Spans,
    "relations": Relations,
    "records": Records,
    "tags": Tags,
    "dependencies": Dependencies,
}
_BY_ESTIMATOR: dict[type, type[Kind]] = {
    SpanExtractor: Spans,
    RelationExtractor: Relations,
    TreeTransformer: Records,
    DependencyParser: Dependencies,
}


def open_model(options: Namespace) -> tuple[Any, Kind]:
    model, kind = _load(options.model)
    column = options.column or getattr(model, "conllu_column", None)
    estimator = unwrap(model)[1]
    params = {"n_jobs": options.jobs, "min_confidence": options.min_confidence}
    if options.min_confidence is not None and not hasattr(estimator, "min_confidence"):
        raise ValueError(f"{options.model} labels every token, so --min-confidence does not apply.")
    given = {name: value for name, value in params.items() if value is not None}
    estimator.set_params(**{name: given[name] for name in given if hasattr(estimator, name)})
    return model, kind(options.encoding, column)


def _load(path: Path) -> tuple[Any, type[Kind]]:
    with path.open("rb") as file:
        try:
            steps, estimator = unwrap(model := pickle.load(file))
        except Exception as error:  # a damaged pickle may raise any
            raise ValueError(f"{path} is not a fitted model: {error}") from None
    if isinstance(estimator, TaggerMixin) and list(map(type, steps)) == [TokenFeatures]:
        return model if isinstance(model, Pipeline) else make_pipeline(*steps, estimator), Tags
    for cls, kind in _BY_ESTIMATOR.items():
        if isinstance(estimator, cls) and not steps:
            return estimator, kind
    raise ValueError(
        f"{path} holds {model!r:.60}, which the command has no reader for. Use it from Python."
    )
