from importlib.util import find_spec

import pytest

if not (find_spec("torch") and find_spec("transformers")):
    collect_ignore = ["test_architectures.py", "test_vectors.py", "test_real_encoder.py"]


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    from tests.pretrained.encoders import save_encoder

    return save_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture
def encoded(monkeypatch):
    """Lists the sentences that reach an encoder."""
    from crsklearn.features._hugging_face import PretrainedEncoder

    sentences, encode = [], PretrainedEncoder.encode

    def noting(self, batch, batch_size):
        sentences.extend(batch)
        return encode(self, batch, batch_size)

    monkeypatch.setattr(PretrainedEncoder, "encode", noting)
    return sentences
