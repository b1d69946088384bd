"""Precision and recall for each field of records."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from crsklearn._documents.targets.pairs import read_pair
from crsklearn.metrics._reports import Tally, report_as_dict, total, write_report


def field_report(
    y_true: Iterable[Any], y_pred: Iterable[Any], *, output_dict: bool = False
) -> str | dict[str, dict[str, float]]:
    """Return a table of precision, recall and F1 for each field, and for all values together.

    A value is right if the true document has it in the same field, at any position of a list.
    Runs of white space count as one space, and 3.0 is 3.

    Parameters
    ----------
    y_true, y_pred : iterable of documents
        The true and the predicted targets, as in `structure_f1`. An attribute of XML is a field.
    output_dict : bool, default=False
        Whether to return the figures instead of a table.

    Returns
    -------
    str or dict
        The table, whose support column counts the true values. Or, under the name of each row, a
        dict of "precision", "recall", "f1-score" and "support".

    Examples
    --------
    >>> from crsklearn.metrics import field_report
    >>> truth = [{"name": "Kettle", "tags": ["steel", "red"]}]
    >>> print(field_report(truth, [{"name": "Kettle", "tags": ["red"]}]))
    field       precision  recall      f1  support
    name           1.0000  1.0000  1.0000        1
    tags           1.0000  0.5000  0.6667        2
    all values     1.0000  0.6667  0.8000        3
    """
    truth, predicted, *formats = read_pair(y_true, y_pred)
    true, found = (
        Counter(
            (value.field, document, value.text())
            for document, root in enumerate(roots)
            for value in form.values(root)
        )
        for roots, form in zip((truth, predicted), formats, strict=True)
    )
    counts = [Counter(key[0] for key in bag.elements()) for bag in (true, found, true & found)]
    tallies = {field: Tally(*(each[field] for each in counts)) for field in counts[0] + counts[1]}
    rows = [(field or "(items)", tally) for field, tally in tallies.items()]
    rows.append(("all values", total(tallies)))
    return report_as_dict(rows) if output_dict else write_report("field", rows)
