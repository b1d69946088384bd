"""A pretrained encoder, read by Hugging Face's transformers. Only this module needs PyTorch."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from math import ceil
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from crsklearn.features._pieces import Text, Window, windows

try:
    import torch
    import transformers
    from huggingface_hub import hf_hub_download
except ImportError as error:
    raise ImportError(
        f"PretrainedVectors needs PyTorch and transformers ({error}). Install them with "
        "`pip install torch transformers`, or install crsklearn with its extra [pretrained]."
    ) from error

#: The top layers serve what the encoder was trained for. Vectors are the mean of so many layers,
#: which end at this share of its depth, and the rest is not computed. Stored models rely on both.
_N_LAYERS, _DEPTH = 4, 0.8
#: The settings that may have an item for each layer.
_BY_LAYER = "attention_window", "layer_types"
#: Attention takes time in the square of a window's length.
_LONGEST_WINDOW = 512
#: A batch has fewer windows where they are longer than this.
_USUAL_WINDOW = 128
#: Its pieces show how a tokenizer treats capitals, accents and scripts.
_PROBE = "Ada's CAFÉ in 東京, 1.5 km"

Vectors = NDArray[np.float32]


class _Pieces(NamedTuple):
    """A text as the encoder reads it, with the marks that go around each window, such as [CLS]."""

    opening: list[int]
    ids: list[int]
    closing: list[int]
    offsets: NDArray[np.int64]

    def marked(self, window: Window) -> list[int]:
        return self.opening + self.ids[window.read] + self.closing


class PretrainedEncoder:
    def __init__(self, name: str, revision: str | None, device: torch.device) -> None:
        options: dict[str, Any] = {"revision": revision, "trust_remote_code": False}
        config = transformers.AutoConfig.from_pretrained(name, **options)
        _drop_top_layers(config)
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
        # T5's encoder is often saved alone, and then AutoModel would miss the decoder.
        is_half = any(each.endswith("EncoderModel") for each in config.architectures or ())
        loader = transformers.AutoModelForTextEncoding if is_half else transformers.AutoModel
        model, report = loader.from_pretrained(
            name, config=config, dtype=torch.float32, output_loading_info=True, **options
        )
        # These would be random. The pooler comes after the layers, and many models leave it out.
        if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            raise ValueError(f"it lacks {len(missing)} weights, such as {missing[0]}")
        vocabulary = self.tokenizer.get_vocab()
        if not self.tokenizer.is_fast or vocabulary.keys() <= {*self.tokenizer.all_special_tokens}:
            raise ValueError("it has no tokenizer that gives offsets. Is tokenizer.json missing?")
        model = model.get_encoder() if config.is_encoder_decoder and not is_half else model
        settings = [getattr(config, name, None) for name in ("num_attention_heads", "hidden_act")]
        probe = self.tokenizer(_PROBE)["input_ids"]
        self.digest = _digest(model, [sorted(vocabulary.items()), probe, settings])
        self.model, self.device, self.revision = model.to(device), device, revision
        # RoBERTa's first two positions are for padding. XLNet has -1 for no limit.
        n_positions = (getattr(config, "max_position_embeddings", None) or 0) - 2
        limits = self.tokenizer.model_max_length, n_positions, _LONGEST_WINDOW
        self.limit: int = min(each for each in limits if each > 0)
        self.width, self.ignores_padding = self._try_out()

    def encode(self, sentences: Sequence[Sequence[str]], batch_size: int) -> list[Vectors]:
        """Return a row for each word: the mean over its pieces, or zeros if it has none."""
        texts = list(map(Text.join, sentences))
        pieces = self._split(texts)
        vectors = [np.empty((len(each.ids), self.width), np.float32) for each in pieces]
        jobs = [
            (each.marked(window), index, window)
            for index, each in enumerate(pieces)
            for window in windows(len(each.ids), self.limit - len(each.opening + each.closing))
        ]
        jobs.sort(key=lambda job: len(job[0]))  # windows of like length need little padding
        while jobs:
            size = np.clip(batch_size * _USUAL_WINDOW // len(jobs[-1][0]), 1, batch_size)
            size = size if self.ignores_padding else 1
            batch, jobs[-size:] = jobs[-size:], []
            outputs = self._embed([ids for ids, _, _ in batch])
            for (_, index, (read, taken)), rows in zip(batch, outputs, strict=True):
                shift = len(pieces[index].opening) - read.start
                vectors[index][taken] = rows[taken.start + shift : taken.stop + shift]
        return [
            text.pooling(each.offsets) @ rows
            for text, each, rows in zip(texts, pieces, vectors, strict=True)
        ]

    def _try_out(self) -> tuple[int, bool]:
        """Return the width of its vectors, and whether they are the same in a padded batch."""
        (pieces,) = self._split([Text.join(_PROBE.split())])
        if (size := self.limit - len(pieces.opening + pieces.closing)) < 1:
            raise ValueError(f"it reads only {self.limit} pieces at a time")
        ids = pieces.marked(next(windows(len(pieces.ids), size)))
        (alone,), (_, padded) = self._embed([ids[:-1] or ids]), self._embed([ids, ids[:-1] or ids])
        if len(padded) < len(ids):
            raise ValueError("it does not give a vector for each piece")
        n_read = max(len(ids) - 1, 1)
        return alone.shape[1], np.allclose(alone[:n_read], padded[:n_read], atol=1e-4 * alone.std())

    def _split(self, texts: list[Text]) -> list[_Pieces]:
        found = self.tokenizer(
            [each.text for each in texts],
            return_offsets_mapping=True,
            return_special_tokens_mask=True,
            split_special_tokens=True,  # a "[SEP]" in the user's text is text
            verbose=False,
        )
        pieces = []
        columns = found["input_ids"], found["special_tokens_mask"], found["offset_mapping"]
        for ids, is_mark, offsets in zip(*columns, strict=True):
            first = [*is_mark, 0].index(0)
            end = first + is_mark.count(0)
            places = np.array(offsets[first:end], np.int64).reshape(-1, 2)
            pieces.append(_Pieces(ids[:first], ids[first:end], ids[end:], places))
        return pieces

    def _embed(self, batch: list[list[int]]) -> Vectors:
        lengths = np.array(list(map(len, batch)))
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(mask.shape, self.tokenizer.pad_token_id or 0, np.int64)
        ids[mask] = np.concatenate(batch)
        with torch.inference_mode():
            _, *layers = self.model(
                input_ids=torch.tensor(ids, device=self.device),
                attention_mask=torch.tensor(mask, dtype=torch.int64, device=self.device),
                output_hidden_states=True,
            ).hidden_states
        return np.asarray(torch.stack(layers[-_N_LAYERS:]).mean(dim=0).cpu())


_in_use: WeakValueDictionary[tuple[Any, ...], PretrainedEncoder] = WeakValueDictionary()
_loading = Lock()


def load(name: str, revision: str | None, device: Any) -> PretrainedEncoder:
    """Return the encoder of a folder or of a name on the hub. Those who use the same one share it.

    Without a `revision`, the hub's latest is taken.
    """
    device, path = _find_device(device), Path(name)
    if not path.is_dir() and (path.is_absolute() or name.startswith(".") or len(path.parts) > 2):
        raise FileNotFoundError(f"The `model` of PretrainedVectors is {name!r}: no such folder.")
    try:
        # A folder's files may have been replaced since it was last read.
        stamps = frozenset((file, file.stat().st_mtime_ns) for file in path.glob("*.*"))
        if not path.is_dir():
            revision = revision or Path(hf_hub_download(name, "config.json")).parent.name
        with _loading, _quiet():
            key = name, revision, stamps, device
            encoder = _in_use[key] = _in_use.get(key) or PretrainedEncoder(name, revision, device)
    except Exception as error:  # each architecture fails in its own way
        kind = OSError if isinstance(error, OSError) else ValueError
        raise kind(
            f"PretrainedVectors cannot use {name!r}. Its `model` must be an existing folder or a "
            "name on the Hugging Face hub, of a text encoder that needs no code of its own. "
            f"The cause: {error}"
        ) from error
    return encoder


def _drop_top_layers(config: Any) -> None:
    n_layers = config.num_hidden_layers
    config.num_hidden_layers = n_kept = ceil(_DEPTH * n_layers)
    for name in _BY_LAYER:
        if isinstance(settings := getattr(config, name, None), list) and len(settings) == n_layers:
            setattr(config, name, settings[:n_kept])


def _find_device(wanted: Any) -> torch.device:
    if wanted is None:
        wanted = torch.accelerator.current_accelerator(check_available=True) or "cpu"
    try:
        return torch.empty(0, device=wanted).device
    except (AssertionError, RuntimeError, TypeError) as error:
        raise ValueError(f"PyTorch cannot use the device {wanted!r}: {error}") from error


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide the report of the layers that are left out, and a progress bar for each fit."""
    logging = transformers.logging
    level = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
    try:
        yield
    finally:
        logging.set_verbosity(level)
        logging.set_tqdm_hook(hook)


def _digest(model: Any, others: list[Any]) -> str:
    """Hash what makes the vectors, but not the weights' names or order, which libraries change."""
    arrays = [
        weights.detach().contiguous().numpy()
        for name, weights in model.named_parameters()
        if "pooler" not in name
    ]
    hashes = sorted(sha256(array).digest() for array in arrays)
    return sha256(b"".join(hashes) + ascii(others).encode()).hexdigest()
