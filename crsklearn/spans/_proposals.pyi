from typing import Any

from crsklearn._engine.decoding.decisions import Paths

def weigh_spans(
    paths: Paths,
    lengths: Any,
    kinds: Any,
    opens: Any,
    closes: Any,
    temperature: float,
    least: float,
) -> list[tuple[int, int, int, int, float, bool]]: ...
