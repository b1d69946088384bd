from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, SupportsFloat, TypeAlias

_Features: TypeAlias = Mapping[str, Any] | Iterable[str]

class Choose: ...
class Reward: ...

def choose(
    choices: Iterable[Any],
    *,
    features: _Features | Callable[[], _Features] | None = None,
    choice_features: Callable[[Any], _Features] | Iterable[Any] | None = None,
    oracle: Any = None,
    cost: Callable[[Any], SupportsFloat] | Iterable[Any] | None = None,
    site: str | None = None,
    state: Hashable = None,
    resume: Callable[[], Any] | None = None,
) -> Choose: ...
def reward(value: SupportsFloat) -> Reward: ...
