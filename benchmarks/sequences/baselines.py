"""Compare the global baselines with CRFsuite's L-BFGS, under the same penalties."""

from benchmarks.common.measure import crfsuite, measure, print_header, print_row
from benchmarks.sequences.accuracy import as_dicts
from benchmarks.sequences.calibration import expected_calibration_error
from benchmarks.sequences.tasks import TASKS, Corpus, task_parser
from crsklearn.baselines import CRFTagger, StructuredPerceptronTagger, StructuredSVMTagger

N_BINS = 15


def compare(name: str, train: Corpus, test: Corpus, with_peer: bool) -> None:
    models = {
        "CRFTagger": CRFTagger(l1=0.1, l2=0.1, max_iter=100),
        "StructuredPerceptronTagger": StructuredPerceptronTagger(random_state=0),
        "StructuredSVMTagger": StructuredSVMTagger(random_state=0),
    }
    metric, peer, rows = TASKS[name].metric, None, []
    if with_peer:
        peer = measure(crfsuite("lbfgs"), as_dicts(train), as_dicts(test), metric)
        rows.append(("CRFsuite `lbfgs`", peer, ""))
    for title, model in models.items():
        result = measure(model, train, test, metric)
        rows.append((title, result, f"{expected_calibration_error(model, test):.3f}"))
    for title, result, error in rows:
        speed_up = f"{peer.fit_seconds / result.fit_seconds:.1f}x" if peer else ""
        fit = [f"{100 * result.score:.2f}", f"{result.fit_seconds:.2f}", speed_up]
        speed, size = test.n_tokens / result.predict_seconds, result.n_bytes / 1e6
        print_row([name, title, *fit, f"{speed:,.0f}", f"{size:.2f}", error])


def main() -> None:
    parser = task_parser("baselines", __doc__, list(TASKS))
    parser.add_argument("--no-peer", action="store_true", help="skip CRFsuite, which is slow")
    args = parser.parse_args()

    titles = ["score", "fit (s)", "fit speed-up", "tokens/s", "model (MB)", "calibration error"]
    print_header("task", "model", *titles)
    for name in args.tasks:
        compare(name, *TASKS[name].load(args.data, dev=args.dev), with_peer=not args.no_peer)


if __name__ == "__main__":
    main()
