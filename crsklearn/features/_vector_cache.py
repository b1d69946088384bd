"""Sentences' vectors on disk, for all the fits and processes that name the same folder."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from functools import cache
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

Words = Sequence[str]
Encode = Callable[[list[Words]], list[NDArray[np.float32]]]

_SECONDS_TO_WAIT = 600  # for another process to finish writing

#: Gives the folder for a `PretrainedVectors` that has no `memory` of its own.
default_memory: ContextVar[Callable[[], str | None]] = ContextVar("memory", default=lambda: None)


@contextmanager
def temporary_memory() -> Iterator[None]:
    """Keep vectors during a fit that goes over its sentences several times, if it has any."""
    with ExitStack() as stack:
        token = default_memory.set(cache(lambda: stack.enter_context(TemporaryDirectory())))
        stack.callback(default_memory.reset, token)
        yield


def cached(encode: Encode, folder: Path, digest: str) -> Encode:
    """Make `encode` skip the sentences that the encoder with this digest has read before.

    joblib's own cache keeps whole calls, and no two folds of a search make the same call.
    """
    import sqlite3  # which some builds of Python lack

    path = folder / f"vectors-{digest[:32]}.sqlite"

    def encode_new(sentences: list[Words]) -> list[NDArray[np.float32]]:
        keys = [sha256(json.dumps(words).encode()).digest() for words in sentences]
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(path, _SECONDS_TO_WAIT)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS vectors (key PRIMARY KEY, data)")
                select = "SELECT key, data FROM vectors WHERE key = ?"
                found = dict(row for key in keys for row in database.execute(select, [key]))
                pairs = zip(keys, sentences, strict=True)
                if new := {key: words for key, words in pairs if key not in found}:
                    blobs = [rows.astype("<f4").tobytes() for rows in encode([*new.values()])]
                    found.update(added := list(zip(new, blobs, strict=True)))
                    database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", added)
        except (OSError, sqlite3.Error) as error:
            raise OSError(
                f"The vectors in {path} cannot be read or added to: {error}. They are only a "
                "cache, which may be deleted, and PretrainedVectors(memory=None) does without."
            ) from error
        return [
            np.frombuffer(found[key], "<f4").reshape(len(words), -1)
            for key, words in zip(keys, sentences, strict=True)
        ]

    return encode_new
