"""See why a tagger chose its labels, and in which order. Nothing is downloaded.

This prints the trace of one sentence, and saves it as trace.html to step through in a browser.
`--screenshot docs/images/trace.png` also takes the manual's picture, with Chromium.
"""

import argparse
import os
import random
import subprocess
import tempfile
from pathlib import Path

from sklearn.pipeline import make_pipeline

from crsklearn import OrderFreeTagger
from crsklearn.features import TokenFeatures
from crsklearn.inspection import trace

# Some names are of two kinds, so that only the words around them can tell.
NAMES = {
    "PER": ["Jordan", "Victoria", "Ada Byron", "Maria Costa", "Kenji", "Amara Obi", "Florence"],
    "LOC": ["Jordan", "Victoria", "New York", "Lisbon", "Cape Town", "Osaka", "Florence"],
    "ORG": ["Acme Labs", "Northwind", "Blue Fern Press", "Orbit Bank"],
}
PATTERNS = [
    "PER flew to LOC on Monday .",
    "PER of ORG met PER in LOC .",
    "ORG opened an office in LOC .",
    "Last week ORG sent PER from LOC to LOC .",
    "PER said that ORG will hire PER .",
]
SENTENCE = "Victoria of Orbit Bank flew to Jordan on Friday ."


def make_sentences(n_sentences: int) -> tuple[list[list[str]], list[list[str]]]:
    draw, X, y = random.Random(0), [], []
    for _ in range(n_sentences):
        words, labels = [], []
        for slot in draw.choice(PATTERNS).split():
            name = draw.choice(NAMES.get(slot, [slot])).split()
            words += name
            labels += [f"B-{slot}"] + [f"I-{slot}"] * (len(name) - 1) if slot in NAMES else ["O"]
        X.append(words)
        y.append(labels)
    return X, y


def run_chromium(*arguments: str) -> str:
    """Run it without a window, a profile or any traffic of its own, and return what it prints."""
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")  # without which it does not start as root
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = ["chromium", *flags, f"--user-data-dir={profile}", *arguments]
        return subprocess.run(command, capture_output=True, check=True, timeout=300).stdout.decode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screenshot", type=Path, metavar="PNG")
    screenshot = parser.parse_args().screenshot

    model = make_pipeline(TokenFeatures(), OrderFreeTagger(random_state=0))
    followed = trace(model.fit(*make_sentences(200)), SENTENCE.split())
    print(followed)
    followed.save("trace.html")

    if screenshot:
        number = 1 + [decision.subject for decision in followed.decisions].index("Jordan")
        page = f"{Path('trace.html').resolve().as_uri()}#{number}"
        size = "--window-size=860,450", "--force-device-scale-factor=1.5", "--hide-scrollbars"
        run_chromium(f"--screenshot={screenshot.resolve()}", *size, page)


if __name__ == "__main__":
    main()
