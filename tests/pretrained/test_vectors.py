import json
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from transformers import AutoModel, AutoTokenizer

from crsklearn import LeftToRightTagger, SpanExtractor, compact
from crsklearn.features import PretrainedVectors, TokenFeatures
from tests.pretrained.encoders import N_POSITIONS, PIECES, SENTENCES, WIDTH, matrix, save_encoder
from tests.spans.notes import NESTED, notes


def pipeline(folder, **params):
    tagger = LeftToRightTagger(max_iter=5, random_state=0)
    return make_pipeline(PretrainedVectors(folder, **params), TokenFeatures(), tagger)


def reference(folder, words):
    """One sentence through the whole encoder, by the library's own account of words."""
    pieces = AutoTokenizer.from_pretrained(folder)(
        words, is_split_into_words=True, return_tensors="pt"
    )
    with torch.no_grad():
        layers = AutoModel.from_pretrained(folder)(**pieces, output_hidden_states=True)
    rows = np.mean([layer[0].numpy() for layer in layers.hidden_states[2:6]], axis=0)
    return [rows[np.equal(pieces.word_ids(), t)].mean(axis=0) for t in range(len(words))]


def raw(vectors, X):
    model = vectors._current_model()
    return matrix(vectors.transform(X)) / model.scale + model.mean


@pytest.fixture(scope="module")
def fitted(folder):
    return PretrainedVectors(folder).fit(SENTENCES)


@pytest.mark.parametrize("batch_size", [1, 2, 32])
def test_a_vector_is_the_mean_of_a_words_pieces_whatever_the_batch(folder, fitted, batch_size):
    X = [*SENTENCES, [], *SENTENCES[::-1]]
    expected = [row for words in X if words for row in reference(folder, words)]
    vectors = pickle.loads(pickle.dumps(fitted)).set_params(batch_size=batch_size)
    np.testing.assert_allclose(raw(vectors, X), expected, atol=1e-4)


def test_vectors_are_centred_and_of_about_the_length_3(folder):
    rows = matrix(PretrainedVectors(folder).fit_transform([t.split() for t in notes(50)[0]]))
    np.testing.assert_allclose(rows.mean(axis=0), 0, atol=1e-4)
    np.testing.assert_allclose(rows.std(axis=0), 3 / WIDTH**0.5, rtol=0.05)
    one_word = PretrainedVectors(folder).fit([["in"]])
    assert np.abs(matrix(one_word.transform(SENTENCES))).max() < 5


def test_a_sequence_beyond_the_limit_is_read_in_windows(folder, fitted):
    words = list(np.random.default_rng(0).choice(list("abcdefgh"), 200))
    size = N_POSITIONS - 4
    found, first = raw(fitted, [words]), size - size // 8
    np.testing.assert_allclose(found[:first], reference(folder, words[:size])[:first], atol=1e-4)
    second = reference(folder, words[first - size // 8 :][:size])
    np.testing.assert_allclose(found[first], second[size // 8], atol=1e-4)
    assert len(np.unique(found, axis=0)) > 190
    assert matrix(fitted.transform([["ab" * 40, "in"]])).all()


def test_a_word_without_pieces_gets_zeros_and_moves_no_other(fitted):
    rows = matrix(fitted.transform([["", "Bo", "\N{SOFT HYPHEN}", " ", "left"], ["\x00"]]))
    assert not rows[[0, 2, 3, 5]].any()
    np.testing.assert_allclose(rows[[1, 4]], matrix(fitted.transform([["Bo", "left"]])), atol=1e-4)


def test_characters_of_a_script_without_spaces_are_read_as_running_text(fitted):
    rows = matrix(fitted.transform([list("とうきょう"), ["とうきょう"]]))
    np.testing.assert_allclose(rows, np.tile(rows[-1], (6, 1)), atol=1e-5)


def test_the_encoders_marks_in_a_users_text_are_text(fitted):
    marked, spelled = (raw(fitted, [words]) for words in (["[SEP]"], ["[", "SEP", "]"]))
    np.testing.assert_allclose(marked[0], np.average(spelled, 0, [1, 3, 1]), atol=1e-4)


def test_further_columns_stay(fitted):
    tokens = [("Bo", "NOUN"), ("left", "VERB")]
    for X in [tokens], [pd.DataFrame(tokens)], iter([np.array(tokens)]):
        found = fitted.transform(X)
        assert [token[:2] for token in found[0]] == tokens
        assert (matrix(found) == matrix(fitted.transform([["Bo", "left"]]))).all()
    assert list(fitted.transform([])) == []


@pytest.mark.parametrize(
    ("params", "X", "kind", "message"),
    [
        ({}, ["Ada left"], TypeError, "Sequence 0: .* split into words"),
        ({}, [["a"], ["b", None]], TypeError, "Sequence 1, token 1"),
        ({}, [[]], ValueError, "no tokens"),
        ({"batch_size": 0}, SENTENCES, ValueError, "'batch_size'"),
        ({"memory": 3}, SENTENCES, ValueError, "'memory'"),
        ({"model": None}, SENTENCES, ValueError, "'model'"),
        ({"device": "abacus"}, SENTENCES, ValueError, "device 'abacus'"),
        ({"model": "/no/such/folder"}, SENTENCES, OSError, "'/no/such/folder': no such folder"),
    ],
)
def test_bad_input_is_named(folder, params, X, kind, message):
    with pytest.raises(kind, match=message):
        PretrainedVectors(folder).set_params(**params).fit(X)


def reconfigured(folder, tmp_path, **changes):
    copy = shutil.copytree(folder, tmp_path / "copy")
    config = json.loads((copy / "config.json").read_text())
    (copy / "config.json").write_text(json.dumps(config | changes))
    return copy


def test_a_models_own_code_is_not_run(folder, tmp_path):
    classes = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    copy = reconfigured(folder, tmp_path, model_type="own", auto_map=classes)
    (copy / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    with pytest.raises(ValueError, match="no code of its own"):
        PretrainedVectors(copy).fit(SENTENCES)
    assert not (tmp_path / "ran").exists()


def test_a_folder_without_all_weights_or_without_its_tokenizer_is_refused(folder, tmp_path):
    with pytest.raises(ValueError, match=r"lacks \d+ weights"):
        PretrainedVectors(copy := reconfigured(folder, tmp_path, num_hidden_layers=12)).fit([["a"]])
    shutil.copy(folder / "config.json", copy)
    for path in copy.glob("tokenizer*"):
        path.unlink()
    with pytest.raises(ValueError, match="tokenizer"):
        PretrainedVectors(copy).fit(SENTENCES)


@pytest.mark.parametrize(
    "change", [{"seed": 1}, {"pieces": PIECES[:5] + PIECES[:4:-1]}, {"do_lower_case": True}]
)
def test_a_pickle_holds_no_weights_and_refuses_another_encoder(tmp_path, change):
    vectors = PretrainedVectors(save_encoder(tmp_path / "a"), memory=tmp_path).fit(SENTENCES)
    stored, expected = pickle.dumps(vectors), matrix(vectors.transform(SENTENCES))
    assert len(stored) < 2000
    moved = pickle.loads(stored).set_params(model=shutil.copytree(tmp_path / "a", tmp_path / "b"))
    assert (matrix(moved.transform(SENTENCES)) == expected).all()
    save_encoder(tmp_path / "a", **change)
    with pytest.raises(ValueError, match=r"not the encoder that .* was fitted with"):
        pickle.loads(stored).transform(SENTENCES)
    assert not np.allclose(matrix(clone(vectors).fit_transform(SENTENCES)), expected)


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[1].glob("stored/*/vectors.pickle")))
def test_a_stored_transformer_gives_the_vectors_that_it_gave(folder, path):
    vectors, expected = pickle.loads(path.read_bytes())
    found = vectors.set_params(model=folder).transform(SENTENCES)
    np.testing.assert_allclose(matrix(found), expected, atol=1e-4)


@pytest.mark.parametrize("kind", [str, Path, joblib.Memory])
def test_with_memory_a_grid_search_encodes_each_sentence_once(folder, tmp_path, encoded, kind):
    X = [text.split() for text in notes(20)[0]]
    y = [[str(word.istitle()) for word in words] for words in X]
    grid = {"tokenfeatures__window": [0, 1]}
    search = GridSearchCV(pipeline(folder, memory=kind(tmp_path / "new")), grid, cv=3).fit(X, y)
    assert sorted(encoded) == sorted(set(map(tuple, X)))
    found, expected = search.best_estimator_[0].transform(X), pipeline(folder)[0].fit_transform(X)
    np.testing.assert_allclose(matrix(found), matrix(expected), atol=1e-4)


def test_a_compact_model_stops_writing_to_its_memory(folder, tmp_path):
    model = pipeline(folder, memory=tmp_path / "memory").fit([["Ada", "left"]], [["B-PER", "O"]])
    shutil.rmtree(tmp_path / "memory")
    assert compact(model).predict([["Ada", "left"]]) == [["B-PER", "O"]]
    assert not list(tmp_path.iterdir())


def test_a_tagger_right_after_the_vectors_is_told_what_is_missing(folder):
    with pytest.raises(TypeError, match="Put TokenFeatures between"):
        make_pipeline(PretrainedVectors(folder), LeftToRightTagger()).fit([["a"]], [["O"]])


def test_threads_share_a_model_and_its_memory(fitted, tmp_path):
    vectors = pickle.loads(pickle.dumps(fitted)).set_params(memory=tmp_path)
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(vectors.transform, [SENTENCES] * 8):
            assert (matrix(found) == matrix(fitted.transform(SENTENCES))).all()


def test_a_damaged_memory_is_named(folder, tmp_path):
    vectors = PretrainedVectors(folder, memory=tmp_path).fit(SENTENCES)
    (path,) = tmp_path.iterdir()
    path.write_bytes(b"something else" * 100)
    with pytest.raises(OSError, match=f"{path.name}.*may be deleted"):
        vectors.transform(SENTENCES)


@pytest.mark.parametrize(("verbose", "is_shown"), [(True, True), (False, False), ("auto", False)])
def test_the_progress_bar_is_all_that_it_prints(folder, capfd, verbose, is_shown):
    PretrainedVectors(folder, verbose=verbose).fit(SENTENCES)
    printed = "".join(capfd.readouterr())
    assert "8/8" in printed if is_shown else not printed


def test_a_span_extractor_encodes_each_sentence_once_and_goes_on_learning(folder, encoded):
    X, y = notes(60, forms=NESTED)
    model = SpanExtractor(pipeline(folder), random_state=0).fit(X, y)
    assert len(encoded) == len(set(encoded))
    model = pickle.loads(pickle.dumps(compact(model.partial_fit(X, y))))
    assert model.score(*notes(30, seed=1, forms=NESTED)) > 0.85
