"""Dependency parsing of English EWT with gold tags, beside UDPipe 1."""

import lzma
import pickle
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

from ufal import udpipe

from benchmarks.common.arguments import data_parser
from benchmarks.common.measure import print_header, print_row
from crsklearn import DependencyParser
from crsklearn.datasets import read_conllu
from crsklearn.metrics import las, uas

N_TIMINGS = 3


def read_for_udpipe(path: Path) -> list[Any]:
    reader = udpipe.InputFormat.newConlluInputFormat()
    reader.setText(lzma.decompress(path.read_bytes()).decode())
    sentences = []
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    return sentences


def train_udpipe(sentences: list[Any]) -> Any:
    """Train its default parser for one epoch. The network is as large whatever the data."""
    data, error = udpipe.Sentences(), udpipe.ProcessingError()
    for sentence in sentences:
        data.push_back(sentence)
    stored = udpipe.Trainer.train(
        "morphodita_parsito", data, udpipe.Sentences(), "none", "none", "iterations=1", error
    )
    if error.occurred():
        raise RuntimeError(error.message)
    with TemporaryDirectory() as folder:
        path = Path(folder, "model")
        path.write_bytes(stored)
        return udpipe.Model.load(str(path))


def parse_by_udpipe(model: Any, sentences: list[Any], options: str) -> None:
    for sentence in sentences:
        if not model.parse(sentence, options):
            raise RuntimeError("UDPipe has failed to parse a sentence.")


def seconds(function: Callable[[], Any]) -> float:
    start = process_time()
    function()
    return process_time() - start


def main() -> None:
    parser = data_parser("parsing", __doc__)
    parser.add_argument("--beams", nargs="+", type=int, default=[1, 8], help="the sizes to try")
    parser.add_argument(
        "--peer-stride", type=int, default=1, metavar="N", help="train UDPipe on every Nth sentence"
    )
    args = parser.parse_args()

    train, test = (
        args.data / "sequences" / "ud-english-ewt" / f"en_ewt-ud-{part}.conllu.xz"
        for part in ("train", "dev" if args.dev else "test")
    )
    (X_train, y_train), (X, y) = read_conllu(train), read_conllu(test)
    n_words = sum(map(len, X))
    peer = train_udpipe(read_for_udpipe(train)[:: args.peer_stride])
    run_peer = partial(parse_by_udpipe, peer, read_for_udpipe(test))

    print_header(
        *("parser", "UAS", "LAS", "LAS with subtypes", "fit (s)", "pickle (MB)", "words/s"),
        *("x UDPipe by default (beam 5)", "x UDPipe greedy"),
    )

    def report(name: str, model: DependencyParser, fit_seconds: float) -> None:
        trees = model.predict(X)
        scores = uas(y, trees), las(y, trees), las(y, trees, subtypes=True)
        # In turns, so that a change in the machine's load falls on all alike.
        runs = partial(model.predict, X), partial(run_peer, ""), partial(run_peer, "beam_search=1")
        rounds = [list(map(seconds, runs)) for _ in range(N_TIMINGS)]
        own, *peers = map(min, zip(*rounds, strict=True))
        print_row(
            [
                name,
                *(f"{100 * score:.2f}" for score in scores),
                f"{fit_seconds:.0f}",
                f"{len(pickle.dumps(model)) / 1e6:.1f}",
                f"{n_words / own:,.0f}",
                *(f"{other / own:.1f}" for other in peers),
            ]
        )

    for beam_size in args.beams:
        model = DependencyParser(beam_size=beam_size, random_state=0)
        fit_seconds = seconds(partial(model.fit, X_train, y_train))
        name = "greedy" if beam_size == 1 else f"beam {beam_size}"
        report(name, model, fit_seconds)
        report(f"{name}, compact", model.compact(), fit_seconds)


if __name__ == "__main__":
    main()
