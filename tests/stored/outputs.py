"""Running the stored models, and putting what they give as plain data."""

import re

import numpy as np
from sklearn.base import clone

import crsklearn
from crsklearn import learners


def summary(name, value):
    """Use one of `other_objects`, and return the result as plain data."""
    match name:
        case "batch" | "dense_batch" | "word_batch":
            return list(value), value.feature_names, value[:1].to_csr().toarray().tolist()
        case "predictions":
            return list(value), np.asarray(value).shape
        case "results":
            return [(result.best.path, result.opened) for result in value]
        case "heuristic":
            return [round(value(node), 4) for node in range(9, 20)]
        case "values" | "spans":
            return [[each._asdict() for each in own] for own in value]
        case "untraced":
            return [each._asdict() for each in value]
        case "value_comparison" | "span_comparison":
            return str(value)
        case "functions":
            return [each.__name__ for each in value]
        case "tagging_trace" | "tree_trace" | "selecting_trace":
            return str(value), re.search(r'\{"title":.*\}', value.to_html())[0]
        case "history":
            return value.history
        case "scorers":
            return [scorer._score_func.__name__ for scorer in value]
        case "unfitted":
            return [(type(clone(each)).__name__, hasattr(each, "n_iter_")) for each in value]


def can_compact(model):
    """And so go on learning, which a Distiller cannot. Its own tests compact it."""
    if isinstance(model, crsklearn.Distiller):
        return False
    return hasattr(model, "compact") and not isinstance(vars(model).get("learner"), learners.Searn)


def train_further(model, X, y):
    is_chain = isinstance(getattr(model, "learner", None), learners.Chain)
    if hasattr(model, "partial_fit") and not is_chain:
        model.partial_fit(X, y)
    else:
        model.set_params(warm_start=True, max_iter=1).fit(X, y)


def outputs(model, X):
    """Return what a model makes of X as plain data: its answers, and any numbers behind them."""
    if not hasattr(model, "predict"):
        batch = model.transform(X)
        rows = [row for sequence in batch for row in sequence]
        return [list(row) for row in rows], [value for row in rows for value in row.values()]
    answers = list(model.predict(X))
    if hasattr(model, "get_heuristic"):
        return [list(result.opened) for result in answers], list(map(model.get_heuristic(), X))
    if hasattr(model, "outer_taggers_"):
        return answers, [span.confidence for spans in model.extract(X) for span in spans]
    if hasattr(model, "predict_proba"):
        return answers, np.concatenate(model.predict_proba(X)).ravel().tolist()
    return answers, []


def extracted(model, X):
    """Return what a tree transformer's `extract` gives, as plain data."""
    is_tree = isinstance(model, crsklearn.TreeTransformer)
    return [tuple(value) for values in model.extract(X) for value in values] if is_tree else []
