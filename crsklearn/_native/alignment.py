"""Arrays that compiled code can read."""

from typing import Any

import numpy as np


def aligned(state: Any) -> Any:
    """Copy the arrays that lie at odd addresses, as those do that Dask reads out of a message."""
    if type(state) is dict:
        return {key: aligned(part) for key, part in state.items()}
    if type(state) is list:
        return list(map(aligned, state))
    return state.copy() if isinstance(state, np.ndarray) and not state.flags.aligned else state
