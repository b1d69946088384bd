"""Give a tagger a pretrained encoder's vector for each word, and show what it gains.

Each line of the two CoNLL files holds a word, any further columns, and an IOB-style label.
The encoder is only read, never trained. It needs `pip install -e '.[pretrained]'`.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline
from tqdm import trange

from crsklearn import LeftToRightTagger
from crsklearn.datasets import read_conll
from crsklearn.features import TokenFeatures
from crsklearn.metrics import span_f1

DEFAULT_MODEL = "google-bert/bert-base-multilingual-cased"
BATCH_SIZE = 16
#: The last layer alone is specialised to what the encoder was trained for.
N_LAYERS = 4


class Window(NamedTuple):
    """As much of a sentence as the encoder reads at once."""

    sentence: int
    pieces: list[int]
    #: The position of each piece's word in the sentence, or None for a mark such as [CLS].
    words: list[int | None]


class Encoder:
    """A Hugging Face model, given by its name or its folder."""

    def __init__(self, name: str) -> None:
        from transformers import AutoModel, AutoTokenizer

        # Byte-level tokenizers, such as RoBERTa's, know a word's start by the space before it.
        self.tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True)
        self.model = AutoModel.from_pretrained(name).requires_grad_(False)
        self.width = self.model.config.hidden_size
        self.limit = min(self.tokenizer.model_max_length, self.model.config.max_position_embeddings)

    def split(self, sentences: list[list[str]]) -> list[Window]:
        """Cut words into pieces, and long sentences into windows that overlap by a quarter."""
        split = self.tokenizer(
            sentences,
            is_split_into_words=True,
            truncation=True,
            max_length=self.limit,
            stride=self.limit // 4,
            return_overflowing_tokens=True,
        )
        origins = enumerate(split["overflow_to_sample_mapping"])
        return [Window(origin, split["input_ids"][i], split.word_ids(i)) for i, origin in origins]

    def embed(self, windows: list[Window]) -> np.ndarray:
        """Return a vector for each piece of each window, with padding after the shorter ones."""
        pieces = {"input_ids": [window.pieces for window in windows]}
        batch = self.tokenizer.pad(pieces, padding_side="right", return_tensors="pt")
        layers = self.model(**batch, output_hidden_states=True).hidden_states[-N_LAYERS:]
        return np.mean([layer.float().numpy() for layer in layers], axis=0)


def word_vectors(sentences: list[list[str]], encoder: Encoder) -> list[np.ndarray]:
    """Return a row for each word: the mean over its pieces, or zeros if it has none."""
    sums = [np.zeros((len(words), encoder.width), np.float32) for words in sentences]
    counts = [np.zeros((len(words), 1), np.float32) for words in sentences]
    # Windows of like length need little padding.
    windows = sorted(encoder.split(sentences), key=lambda window: len(window.pieces))
    for start in trange(0, len(windows), BATCH_SIZE, desc="encoding", disable=None, leave=False):
        batch = windows[start : start + BATCH_SIZE]
        for window, vectors in zip(batch, encoder.embed(batch), strict=True):
            for word, vector in zip(window.words, vectors, strict=False):
                if word is not None:
                    sums[window.sentence][word] += vector
                    counts[window.sentence][word] += 1
    return [total / np.maximum(count, 1) for total, count in zip(sums, counts, strict=True)]


def with_vectors(X: Sequence[Sequence[Any]], encoder: Encoder) -> list[list[tuple[Any, ...]]]:
    """Add its word's vector to each token as a last column, which `TokenFeatures` keeps dense."""
    rows = [[(token,) if isinstance(token, str) else token for token in tokens] for tokens in X]
    vectors = word_vectors([[row[0] for row in sentence] for sentence in rows], encoder)
    return [
        [(*row, vector) for row, vector in zip(sentence, matrix, strict=True)]
        for sentence, matrix in zip(rows, vectors, strict=True)
    ]


def tagger(random_state: int = 0) -> Pipeline:
    return make_pipeline(TokenFeatures(), LeftToRightTagger(max_iter=10, random_state=random_state))


def compare(args: argparse.Namespace) -> None:
    X_train, y_train = read_conll(args.train, encoding=args.encoding)
    X_test, y_test = read_conll(args.test, encoding=args.encoding)
    predicted = tagger().fit(X_train, y_train).predict(X_test)
    print(f"span F1 without vectors: {span_f1(y_test, predicted):.4f}", flush=True)

    encoder = Encoder(args.model)
    X_train, X_test = with_vectors(X_train, encoder), with_vectors(X_test, encoder)
    predicted = tagger().fit(X_train, y_train).predict(X_test)
    print(f"span F1 with vectors:    {span_f1(y_test, predicted):.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="the file to learn from, plain or compressed")
    parser.add_argument("test", type=Path, help="the file to score on, with the same columns")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a name or folder (%(default)s)")
    parser.add_argument("--encoding", help="of both files (default: UTF-8, or UTF-16 with a BOM)")
    try:
        compare(parser.parse_args())
    except ImportError as error:
        sys.exit(f"error: {error}. Install the encoder with: pip install -e '.[pretrained]'")
    except (LookupError, OSError, ValueError) as error:  # LookupError: an unknown encoding
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
