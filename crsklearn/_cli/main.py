"""The command's arguments, and its exit status."""

import codecs
import os
import sys
import warnings
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from crsklearn._cli.fit import evaluate, fit
from crsklearn._cli.formats import FORMATS
from crsklearn._cli.messages import INPUT_ERRORS, cause_of, tell
from crsklearn._cli.models import KINDS
from crsklearn._cli.predict import predict

_FAILED, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parse(arguments)
    with warnings.catch_warnings():
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = lambda message, *_, **__: tell("warning", cause_of(message))
        try:
            return int(options.run(options))
        except BrokenPipeError:
            # Python would try again at its exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return _PIPE_CLOSED
        except KeyboardInterrupt:
            return _INTERRUPTED
        except INPUT_ERRORS as error:
            cause = cause_of(error)
            names = [each for each in vars(options).values() if isinstance(each, Path)]
            is_placed = "--" in cause or any(str(each) in cause for each in names)
            tell("error", cause if is_placed else cause_of(error, getattr(options, "data", "")))
            return _FAILED


def _parse(arguments: Sequence[str] | None) -> Namespace:
    """Before Python 3.12, inputs that follow an option are left over."""
    options, rest = (parser := _parser()).parse_known_args(arguments)
    if rest and options.run is predict and not any(each.startswith("--") for each in rest):
        options.inputs += map(Path, rest)
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return options


def _parser() -> ArgumentParser:
    parser = ArgumentParser("crsklearn", description="Learn from labelled files, and label others.")
    parser.add_argument("--version", action="version", version=version("crsklearn"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    fitting, predicting, evaluating = parsers = [
        commands.add_parser(name, help=summary, description=summary)
        for name, summary in {
            "fit": "Learn a model, and report how it does on held-out examples.",
            "predict": "Label files with a model.",
            "evaluate": "Report how a model does on labelled examples.",
        }.items()
    ]
    fitting.add_argument("kind", choices=KINDS)
    for each in predicting, evaluating:
        each.add_argument("model", type=Path, metavar="MODEL", help="a pickle that you trust")
        each.add_argument(
            "--min-confidence", type=_share, metavar="P", help="leave out what is less sure"
        )
    for each in fitting, evaluating:
        each.add_argument("data", type=Path, metavar="DATA", help="a labelled file or folder")
        each.add_argument("--page", type=Path, metavar="FILE", help="write the mistakes as HTML")
    fitting.add_argument("--output", "-o", type=Path, metavar="MODEL", required=True)
    fitting.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    predicting.add_argument(
        "inputs", type=Path, nargs="*", metavar="INPUT", help="default: standard input"
    )
    predicting.add_argument(
        "--output", "-o", type=Path, metavar="FILE", help="default: standard output"
    )
    predicting.add_argument("--format", choices=FORMATS, help="default: by the name of the output")
    predicting.add_argument(
        "--stdin-name",
        type=Path,
        default=Path("stdin"),
        metavar="NAME",
        help="read standard input like a file of this name, such as texts.jsonl",
    )
    for each, run in zip(parsers, (fit, predict, evaluate), strict=True):
        each.add_argument("--jobs", "-j", type=_jobs, metavar="N", help="threads; -1 is all cores")
        each.add_argument("--encoding", type=_encoding, help="such as cp1252; default: UTF-8")
        each.add_argument(
            "--column",
            choices=["upos", "xpos", "feats", "lemma"],
            help="of a .conllu file, that has the tags; default: the model's, or upos",
        )
        each.add_argument("--force", action="store_true", help="replace an earlier output")
        each.set_defaults(run=run)
    return parser


def _share(text: str) -> float:
    if not 0 <= (share := float(text)) <= 1:
        raise ArgumentTypeError("it must be from 0 to 1")
    return share


def _jobs(text: str) -> int:
    if not (n_jobs := int(text)):
        raise ArgumentTypeError("it must not be 0")
    return n_jobs


def _encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError as error:
        raise ArgumentTypeError(str(error)) from None
