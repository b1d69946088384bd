"""Encoders of other architectures either work or are refused by name."""

import numpy as np
import pytest
import transformers

from crsklearn.features import PretrainedVectors
from tests.pretrained.encoders import PIECES, matrix, save_encoder

BERT = {"hidden_size": 8, "num_hidden_layers": 5, "num_attention_heads": 2, "intermediate_size": 8}


def save(folder, name, **settings):
    model = getattr(transformers, name)
    model(model.config_class(vocab_size=len(PIECES), **settings)).save_pretrained(
        save_encoder(folder)
    )
    return folder


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("XLNetModel", {"d_model": 8, "n_layer": 2, "n_head": 2, "d_inner": 8}),
        ("LongformerModel", BERT | {"attention_window": [4] * 5, "pad_token_id": 0}),
        ("T5EncoderModel", {"d_model": 8, "d_kv": 4, "d_ff": 8, "num_layers": 2, "num_heads": 2}),
        ("FNetModel", {"hidden_size": 8, "num_hidden_layers": 2, "intermediate_size": 8}),
    ],
)
def test_each_word_gets_a_vector_that_is_the_same_in_any_batch(tmp_path, name, settings):
    X = [["a", "b"], ["c"] * 600, ["d"] * 9]
    vectors = PretrainedVectors(save(tmp_path, name, **settings))
    rows = matrix(vectors.fit_transform(X))
    assert rows.any(axis=1).all()
    np.testing.assert_allclose(matrix(vectors.transform(X[:1])), rows[:2], atol=1e-3)


@pytest.mark.parametrize(
    ("name", "settings"),
    [("CanineModel", BERT), ("BertModel", BERT | {"max_position_embeddings": 4})],
)
def test_an_encoder_that_cannot_be_used_is_named(tmp_path, name, settings):
    with pytest.raises(ValueError, match=f"cannot use .*{tmp_path.name}"):
        PretrainedVectors(save(tmp_path, name, **settings)).fit([["a"]])
