"""Small programs. They live in a module of their own so that another process can load them."""

from crsklearn import choose, reward

LABELS = [0, 1, 2]


def tag(words, labels=None):
    """A word's label is its own number, or for "next" one more than the label before."""
    out = []
    for t, word in enumerate(words):
        truth = None if labels is None else labels[t]
        features = {"word": word, "both": f"{word} {out[-1:]}"}
        out.append((yield choose(LABELS, features=features, oracle=truth)))
        yield reward(out[-1] == truth)
    return out


def tag_by_rewards(words, labels=None):
    out = []
    for t, word in enumerate(words):
        out.append((yield choose(LABELS, features={"both": f"{word} {out[-1:]}"})))
        yield reward(labels is not None and out[-1] == labels[t])
    return out


def two_sites(x, y=None):
    """One site has an oracle, and the other only a reward. They want opposite things."""
    same = yield choose([0, 1], features={"x": str(x)}, oracle=y, site="same")
    other = yield choose([0, 1], features={"x": str(x)}, site="other")
    yield reward(other != x)
    return same, other


WORDS = [[str(first), "next", "next", str(last)] for first in LABELS for last in LABELS] * 3
TAGS = [[first, (first + 1) % 3, (first + 2) % 3, last] for first in LABELS for last in LABELS] * 3
