"""Compare the learners on the same tasks."""

from typing import Any

from sklearn.svm import SVC

from benchmarks.common.arguments import data_parser
from benchmarks.common.measure import measure, print_header, print_row
from benchmarks.sequences.tasks import TASKS
from benchmarks.trees import conversions as trees
from crsklearn import LeftToRightTagger, TreeTransformer
from crsklearn.learners import (
    OLPOMDP,
    CRank,
    IncrementalPerceptron,
    LaSO,
    MonteCarloControl,
    PolicyGradient,
    QLearning,
    Sarsa,
    Searn,
)
from crsklearn.metrics import structure_f1, token_accuracy

QUADRATIC_SVM = SVC(kernel="poly", degree=2, gamma=0.05, coef0=1, C=3)
#: The learner, epochs and beam size of each run.
RUNS: dict[str, list[tuple[Any, int, int]]] = {
    "ocr-small": [
        (CRank(), 20, 1),
        (CRank(supervision="rollout"), 20, 1),
        (Sarsa(), 100, 1),
        (QLearning(), 100, 1),
        (MonteCarloControl(), 100, 1),
        (OLPOMDP(), 100, 1),
        (PolicyGradient(), 100, 1),
        (Searn(), 10, 1),
        (Searn(predictor="mixture"), 10, 1),
        (Searn(QUADRATIC_SVM), 3, 1),
        (Searn(), 10, 8),
        (CRank(), 20, 8),
        (IncrementalPerceptron(), 20, 8),
        (LaSO(), 20, 8),
    ],
    "ner-large": [(CRank(), 10, 1), (Sarsa(), 10, 1), (OLPOMDP(beta=0, learning_rate=1), 25, 1)],
    "shakespeare": [(OLPOMDP(beta=0.8, entropy=0.3, learning_rate=0.08), 200, 1)],
}


def main() -> None:
    parser = data_parser("learners", __doc__)
    parser.add_argument("--tasks", nargs="+", choices=RUNS, default=list(RUNS))
    args = parser.parse_args()

    print_header("task", "learner", "epochs", "beam", "score", "fit (s)")
    for task in args.tasks:
        if task in trees.CORPORA:
            train, test = trees.load(args.data, task, dev=args.dev)
            model, metric = TreeTransformer(collapsed=True), structure_f1
        else:
            train, test = TASKS[task].load(args.data, dev=args.dev)
            model, metric = LeftToRightTagger(8 if task == "ocr-small" else 2), token_accuracy
        for learner, n_epochs, beam_size in RUNS[task]:
            model.set_params(
                learner=learner, max_iter=n_epochs, beam_size=beam_size, random_state=0
            )
            result = measure(model, train, test, metric)
            name = " ".join(repr(learner).split())
            figures = f"{100 * result.score:.2f}", f"{result.fit_seconds:.1f}"
            print_row([task, f"`{name}`", str(n_epochs), str(beam_size), *figures])


if __name__ == "__main__":
    main()
