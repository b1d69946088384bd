"""A tiny BERT with seeded weights, whose pieces are letters and a few words.

A stored model was fitted with it, so it must not change.
"""

from string import ascii_letters
from zlib import crc32

import numpy as np
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from crsklearn.features import PretrainedVectors

WIDTH, N_POSITIONS = 32, 26
PIECES = [
    *("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "lives", "in", "とうきょう"),
    *(prefix + letter for letter in ascii_letters + "[].!に住む" for prefix in ("", "##")),
]
SENTENCES = [["Ada", "lives", "in", "Oslo", "."], ["Bo", "left"], ["in"]]


def save_encoder(folder, seed=0, pieces=PIECES, do_lower_case=False):
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=WIDTH,
        num_hidden_layers=6,
        num_attention_heads=2,
        intermediate_size=WIDTH,
        max_position_embeddings=N_POSITIONS,
    )
    model = BertModel(config).requires_grad_(False)
    for name, weights in model.named_parameters():
        if "LayerNorm" not in name:
            random = np.random.RandomState([seed, crc32(name.encode())])
            spread = 1 if "word_embeddings" in name else 0.1
            weights.copy_(torch.tensor(random.normal(0, spread, tuple(weights.shape))))
    model.save_pretrained(folder)
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    BertTokenizer(vocabulary, do_lower_case=do_lower_case).save_pretrained(folder)
    return folder


def matrix(sequences):
    return np.array([token[-1] for tokens in sequences for token in tokens])


def to_store(folder):
    """Return a fitted transformer that names no real folder, and its output for SENTENCES."""
    vectors = PretrainedVectors(save_encoder(folder)).fit(SENTENCES)
    expected = matrix(vectors.transform(SENTENCES))
    return vectors.set_params(model="encoder"), expected
