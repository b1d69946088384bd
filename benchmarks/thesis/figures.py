"""The figures that Francis Maes reports in "Choose-Reward Algorithms", in percent.

None stands where the thesis has no figure.
"""

Figures = tuple[float | None, ...]

#: The order of the figures in a row of tables 5.2, 5.7, 5.8 and 5.9.
SEQUENCE_TASKS = ("ner-small", "ner-large", "ocr-small", "ocr-large", "chunk-np")

TABLE_5_2: dict[str, Figures] = {
    "MaxEnt, L2": (93.00, 96.57, 71.65, 78.69, 96.36),
    "MaxEnt, L1": (92.87, 96.75, 71.20, 78.56, 96.56),
    "SVM": (93.26, None, 77.59, 82.78, None),
    "CRF": (91.86, 96.96, 66.86, 75.45, 96.71),
    "structured SVM": (93.45, None, 76.94, None, None),
    "simple SEARN": (93.8, 96.3, 64.1, 73.5, 95.0),
}

#: For a loss and a decomposition: the training and test accuracy at each of `LOSS_CONTEXTS`.
LOSS_CONTEXTS = (0, 2, 8)
TABLE_5_4: dict[tuple[str, str], Figures] = {
    ("hinge", "most_violated_pair"): (83.56, 72.56, 92.77, 77.98, 96.56, 83.04),
    ("hinge", "all_pairs"): (81.91, 68.52, 92.81, 75.70, 98.51, 80.51),
    ("hinge", "best_against_all"): (85.16, 72.60, 93.29, 77.88, 97.36, 82.51),
    ("perceptron", "most_violated_pair"): (77.41, 65.24, 89.43, 73.37, 96.4, 79.42),
    ("perceptron", "all_pairs"): (72.10, 63.05, 88.07, 70.93, 97.64, 77.72),
    ("perceptron", "best_against_all"): (72.75, 64.69, 83.73, 72.43, 88.87, 76.78),
    ("logistic", "most_violated_pair"): (81.16, 71.03, 88.11, 77.21, 93.63, 82.32),
    ("logistic", "all_pairs"): (78.90, 69.02, 88.95, 76.25, 93.42, 80.71),
    ("logistic", "best_against_all"): (82.93, 72.09, 89.86, 78.10, 93.02, 82.10),
    ("exponential", "most_violated_pair"): (78.06, 68.61, 88.76, 76.73, 96.53, 83.02),
    ("exponential", "all_pairs"): (None,) * 6,
    ("exponential", "best_against_all"): (None,) * 6,
}

#: For a number of passes, and whether the context is the wide one: the gain over one pass.
TABLE_5_7: dict[tuple[int, bool], Figures] = {
    (2, False): (-0.02, 0.12, 7.01, 4.14, 0.08),
    (3, False): (-0.02, 0.11, 8.12, 5.14, 0.08),
    (4, False): (-0.03, 0.13, 8.53, 5.29, 0.06),
    (5, False): (-0.03, 0.08, 8.66, 5.40, 0.04),
    (10, False): (-0.04, 0.09, 9.57, 6.69, 0.02),
    (10, True): (None, None, 11.77, 7.30, None),
}

TABLE_5_8: dict[tuple[str, str], Figures] = {
    ("left to right", "Sarsa"): (91.90, 96.31, 75.20, 85.88, 96.08),
    ("left to right", "OLPOMDP"): (93.73, 96.87, 82.46, 89.74, 96.50),
    ("left to right", "CRank"): (93.83, 97.43, 83.13, 90.39, 96.79),
    ("order-free", "Sarsa"): (91.28, 96.32, 81.56, 92.21, 96.17),
    ("order-free", "OLPOMDP"): (93.63, 96.64, 84.36, 90.75, 96.14),
    ("order-free", "CRank"): (93.68, 97.19, 87.56, 94.10, 96.65),
}

TABLE_5_9: dict[str, Figures] = {
    "best baseline": (93.8, 96.96, 77.59, 82.78, 96.71),
    "left to right": (93.78, 97.19, 83.04, 91.49, 96.72),
    "order-free": (93.19, 97.11, 85.28, 96.47, 96.47),
    "order-free, `completion=True`": (93.46, 97.09, 85.88, 97.01, 96.58),
    "multi-pass": (93.82, 97.19, 94.81, 98.79, 96.72),
}

#: For our corpus and the one that it stands in for: CRank, the oracle, SARSA and OLPOMDP.
TABLE_6_4: dict[tuple[str, str], Figures] = {
    ("jats-elife", "INEX-IEEE"): (60.09, 100, 61.73, 61.73),
    ("swde-book", "Mixed-Movie"): (63.60, 69.45, 76.68, 87.33),
    ("httpd-manual", "Wikipedia"): (50.69, 67.97, 29.95, 31.95),
    ("marc-mods", "RealEstate"): (99.94, 100, 51.10, 81.97),
    ("shakespeare", "Shakespeare"): (97.95, 100, 77.52, 61.27),
}
#: OLPOMDP on Shakespeare with collapsed actions, from table 6.5.
COLLAPSED_OLPOMDP = 95.88


def beside(ours: float | None, theirs: float | None, sign: str = "") -> str:
    """Format our fraction as a percentage, with the thesis's figure in brackets."""
    left = "-" if ours is None else f"{100 * ours:{sign}.2f}"
    right = "-" if theirs is None else f"{theirs:{sign}.2f}"
    return f"{left} ({right})"
