"""Scores in the form that scikit-learn's model selection takes."""

from collections.abc import Callable
from typing import Any

from sklearn.metrics import make_scorer

_DOC = """Score an estimator's predictions by `{name}`. Pass this as ``scoring=``.

For other options of that function, give them to `sklearn.metrics.make_scorer`.

Examples
--------
>>> from sklearn.model_selection import cross_val_score
>>> from crsklearn import {estimator}
>>> from crsklearn.metrics import {name}_scorer
>>> X, y = [{x}] * 20, [{y}] * 20
>>> cross_val_score({estimator}(random_state=0), X, y, scoring={name}_scorer, cv=2).tolist()
[1.0, 1.0]
"""

#: For the docstrings: an estimator, with an input and its output.
TAGGING = "LeftToRightTagger", [{"word": "Ada"}, {"word": "sleeps"}], ["B-PER", "O"]
PARSING = "DependencyParser", ["Ada", "sleeps"], [(2, "nsubj"), (0, "root")]
RELATING = (
    "RelationExtractor",
    "Ada runs Acme",
    {"spans": [(0, 3, "PER"), (9, 13, "ORG")], "relations": [(0, 1, "runs")]},
)
CONVERSION = "TreeTransformer", "<p><b>Ada</b></p>", "<person><name>Ada</name></person>"


def documented_scorer(score: Callable[..., float], example: tuple[str, Any, Any]) -> Any:
    estimator, x, y = example
    scorer = make_scorer(score)
    scorer.__doc__ = _DOC.format(name=score.__name__, estimator=estimator, x=repr(x), y=repr(y))
    return scorer
