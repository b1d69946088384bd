"""`crsklearn fit` and `crsklearn evaluate`: the commands that read labelled examples."""

import pickle
import sys
import warnings
from argparse import Namespace
from pathlib import Path
from typing import Any

from sklearn.base import clone
from sklearn.model_selection import GroupShuffleSplit

from crsklearn._cli.files import check_output
from crsklearn._cli.kind import Examples, Kind
from crsklearn._cli.messages import INPUT_ERRORS, cause_of, tell
from crsklearn._cli.models import KINDS, open_model
from crsklearn._cli.sentences import Tags
from crsklearn._cli.texts import Spans
from crsklearn._compact import compact
from crsklearn._input.legible import legible
from crsklearn.datasets._text import replacing
from crsklearn.inspection import compare

_HELD_OUT, _FEWEST_FOR_REPORT = 0.25, 3


def fit(options: Namespace) -> int:
    kind = KINDS[options.kind](options.encoding, options.column)
    outputs = [options.output, options.page]
    examples = _read_examples(kind, options, outputs, [])
    verbose = int(sys.stderr.isatty())
    model = kind.new_model(n_jobs=options.jobs, random_state=options.seed, verbose=verbose)
    tell("fit", f"learning from {sum(each is not None for each in examples.y):,} examples")
    model.fit(examples.X, examples.y)
    for remark in kind.remarks(model, examples):
        tell("warning", remark)
    with replacing(options.output) as file:
        pickle.dump(compact(model), file)
    tell("fit", f"saved {options.output}")
    _report_held_out(kind, clone(model), examples, options)
    return 0


def evaluate(options: Namespace) -> int:
    model, kind = open_model(options)
    _report(kind, model, _read_examples(kind, options, [options.page], [options.model]), options)
    return 0


def _read_examples(
    kind: Kind, options: Namespace, outputs: list[Path | None], other_inputs: list[Path]
) -> Examples:
    """Also check that writing the outputs will lose nothing."""
    if options.page and isinstance(kind, Tags):
        raise ValueError("--page shows spans, relations and records, but no tags or dependencies.")
    examples = kind.read_examples(options.data)
    inputs = [options.data, *other_inputs, *(x for x in examples.X if isinstance(x, Path))]
    if len({each.resolve() for each in outputs if each}) < sum(map(bool, outputs)):
        raise ValueError(f"{options.page} cannot be both the model and the page.")
    for output in filter(None, outputs):
        check_output(output, inputs, replaces=options.force)
    return examples


def _report_held_out(kind: Kind, model: Any, examples: Examples, options: Namespace) -> None:
    """The saved model has learned from all examples, so another one is scored."""
    labelled = [at for at, target in enumerate(examples.y) if target is not None]
    if len(labelled) < _FEWEST_FOR_REPORT:
        tell("fit", f"there is no report or page: they need {_FEWEST_FOR_REPORT} examples")
        return
    groups = [examples.sites[at] for at in labelled] if examples.sites else labelled
    splitter = GroupShuffleSplit(1, test_size=_HELD_OUT, random_state=options.seed)
    sides = next(splitter.split(labelled, groups=groups))
    train, test = ([labelled[at] for at in side] for side in sides)
    sites = " of other sites" if examples.sites else ""
    tell("fit", f"for the report, learning from {len(train):,} and testing on {len(test):,}{sites}")
    with warnings.catch_warnings(action="ignore"):  # the first fit has given them
        try:
            model = compact(model.fit(*examples.take(train)[:2]))
        except INPUT_ERRORS as error:
            tell("fit", f"there is no report or page, since those are too few: {cause_of(error)}")
            return
        _report(kind, model, examples.take(test), options)


def _report(kind: Kind, model: Any, examples: Examples, options: Namespace) -> None:
    report = kind.report(examples.y, model.predict(examples.X))
    if not isinstance(kind, Tags):
        comparison = compare(model, examples.X, examples.y)
        if comparison.mistakes:
            report += f"\n\nMistakes, by what was expected:\n\n{comparison.summary()}"
        if isinstance(kind, Spans):  # a text's number among these would not help to find it
            comparison.titles = [legible(" ".join(text[:60].split())) for text in examples.X]
        if options.page:
            with replacing(options.page) as file:
                file.write(comparison.to_html().encode())
    print("\n".join(map(legible, report.split("\n"))))
