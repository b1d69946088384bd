"""Small seeded problems, and comparisons, for tests in several folders."""

import numpy as np
from scipy import sparse

from crsklearn import LeftToRightTagger, MultiPassTagger, OrderFreeTagger

TAGGERS = [LeftToRightTagger, OrderFreeTagger, MultiPassTagger]


def noisy_chain(n_sequences, n_labels=3, noise=0.4, seed=0):
    """Labels count up in a circle, and each shows through noise. Features are within [-1, 1]."""
    random = np.random.default_rng(seed)
    X, y = [], []
    for i in range(n_sequences):
        length, first = (n_labels, 0) if i == 0 else (random.integers(1, 8), random.integers(99))
        labels = (first + np.arange(length)) % n_labels
        x = 0.6 * np.eye(n_labels)[labels] + noise * random.normal(size=(length, n_labels))
        X.append(np.tanh(x).astype(np.float32))
        y.append(labels.tolist())
    return X, y


def entities(n_sequences, seed=0):
    """IOB2 sentences in which a word tells the type of its span, most of the time."""
    random = np.random.default_rng(seed)
    X, y = [], []
    for _ in range(n_sequences):
        labels = []
        for kind in random.choice(["PER", "LOC", "O"], random.integers(1, 6), p=[0.3, 0.3, 0.4]):
            size = random.integers(1, 4)
            labels += ["O"] * size if kind == "O" else [f"B-{kind}"] + [f"I-{kind}"] * (size - 1)
        kinds = [label[2:] if random.random() < 0.85 else "?" for label in labels]
        X.append([{"word": f"{kind}{random.integers(9)}"} for kind in kinds])
        y.append(labels)
    return X, y


def communities(n_graphs, n_nodes=30, n_labels=3, noise=0.7, step=0, seed=0):
    """Graphs whose edges mostly join a label to the one `step` above it."""
    random = np.random.default_rng(seed)
    X, y = [], []
    for _ in range(n_graphs):
        labels = random.integers(n_labels, size=n_nodes)
        chances = np.where((labels[:, None] + step) % n_labels == labels, 8, 0.2) / n_nodes
        features = np.eye(n_labels)[labels] + noise * random.normal(size=(n_nodes, n_labels))
        X.append((features, sparse.csr_array(random.random(chances.shape) < chances)))
        y.append(labels.tolist())
    return X, y


def dense(weights):
    """Return a matrix of features by columns, and the keys of its last rows."""
    return weights.to_coo().toarray(), weights.keys.to_array()


def assert_same_weights(found, expected, tolerance=2e-4):
    assert any(np.any(weights) for weights in expected.values())
    for name in found.keys() | expected.keys():
        np.testing.assert_allclose(
            found.get(name, 0), expected.get(name, 0), atol=tolerance, err_msg=str(name)
        )
