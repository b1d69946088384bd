"""What a model has found in each document, beside what it should have."""

from collections.abc import Iterable
from typing import Any

from crsklearn.inspection._compare_relations import compare_relations
from crsklearn.inspection._compare_spans import compare_spans
from crsklearn.inspection._compare_values import compare_values
from crsklearn.inspection._comparison import Comparison
from crsklearn.inspection._models import unwrap
from crsklearn.relations._extractor import RelationExtractor
from crsklearn.spans._extractor import SpanExtractor
from crsklearn.trees._transformer import TreeTransformer


def compare(model: Any, X: Iterable[Any], y: Iterable[Any] | None = None) -> Comparison:
    """Show what a model finds in each document, with its confidence, and mark the mistakes.

    Its page starts with a table of the mistakes. Spans are highlighted in their texts, and values
    of records are listed with their sources.

    Parameters
    ----------
    model : fitted estimator
        A `SpanExtractor`, `RelationExtractor` or `TreeTransformer`, a `Pipeline` that ends in one,
        or a refitted search over either.
    X : iterable of documents
        What the model's `predict` takes.
    y : iterable of targets, default=None
        The true targets. They are judged as by `metrics.span_f1`, `metrics.relation_f1` or
        `metrics.field_report`, except that a value in a list of records must be in the right one.

    Returns
    -------
    Comparison
        Print it, show it in a notebook, or `save` it as a page.

    Examples
    --------
    >>> from crsklearn import TreeTransformer
    >>> from crsklearn.inspection import compare
    >>> model = TreeTransformer().fit(["<h1>Stool</h1>"], [{"name": "Stool"}])
    >>> (rows,) = compare(model, ["<h1>Sofa</h1>"], [{"name": "Sofa", "price": 5}]).documents
    >>> [(row.verdict, row.path, row.value, row.xpath) for row in rows]
    [('right', 'name', 'Sofa', '/html/body/h1'), ('missed', 'price', 5, None)]
    """
    steps, estimator = unwrap(model)
    if not isinstance(estimator, SpanExtractor | RelationExtractor | TreeTransformer):
        raise TypeError(
            f"compare cannot look into {estimator!r:.60}. It takes a fitted SpanExtractor, "
            "RelationExtractor or TreeTransformer, a Pipeline that ends in one, or a refitted "
            "search over either."
        )
    for step in steps:
        X = step.transform(X)
    if isinstance(estimator, SpanExtractor):
        return compare_spans(estimator, X, y)
    if isinstance(estimator, RelationExtractor):
        return compare_relations(estimator, X, y)
    return compare_values(estimator, X, y)
