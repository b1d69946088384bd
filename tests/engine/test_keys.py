"""The table of keys, which finds some by their place and the rest by hashing."""

from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from crsklearn._engine.model.keys import KeyTable

SMALL = st.integers(0, 3)


@given(
    first=SMALL,
    kinds=st.lists(SMALL, max_size=12),
    is_sorted=st.booleans(),
    others=st.lists(st.tuples(SMALL, SMALL, st.integers(0, 20), SMALL), max_size=12),
)
def test_every_key_leads_to_its_own_number(first, kinds, is_sorted, others):
    kinds = sorted(kinds) if is_sorted else kinds
    keys = list(dict.fromkeys([*((kind, 0, b, 0) for b, kind in enumerate(kinds, first)), *others]))
    table = KeyTable.from_state(KeyTable(np.array(keys, np.uint32).reshape(-1, 4)).to_state())
    for key in [*keys, *product(range(5), range(2), range(18), range(2))]:
        assert table.find(*key) == (keys.index(key) if key in keys else -1)
