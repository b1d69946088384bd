"""Giving each node the features of its surroundings.

After Wu, Souza, Zhang, Fifty, Yu and Weinberger, "Simplifying Graph Convolutional Networks".
"""

import numpy as np
from scipy import sparse

from crsklearn.features._tokens import Tokens

#: Feature j of a node becomes 2j, and that of its surroundings 2j + 1.
N_VIEWS = 2
#: A node keeps this many of its surroundings' sparse features, so that cost is linear in edges.
MOST_FEATURES = 512
#: A node's own features are the noisier view, so they are made to learn more slowly.
OWN_SCALE = 0.3


def with_surroundings(
    nodes: Tokens, n_features: int, edges: sparse.csr_array, n_hops: int
) -> Tokens:
    """Return the nodes' own features, and beside them their averages over `n_hops` steps."""
    size = edges.shape[0]
    walk = edges + sparse.diags_array(np.ones(size, np.float32))
    scale = sparse.diags_array(1 / np.sqrt(walk.sum(axis=1)))
    walk = sparse.csr_array(scale @ walk @ scale)

    own = nodes._replace(dense=nodes.dense[:, :0]).to_csr(n_features)
    around, dense = own, nodes.dense
    for _ in range(n_hops):
        around, dense = _strongest(walk @ around), walk @ dense
    views = (
        [(OWN_SCALE * own, OWN_SCALE * nodes.dense), (around, dense)] if n_hops else [(own, dense)]
    )
    return Tokens.side_by_side(
        [
            Tokens(
                nodes.offsets,
                matrix.indptr.astype(np.int64),
                (N_VIEWS * matrix.indices + view).astype(np.int32),
                matrix.data,
                np.ascontiguousarray(block),
                N_VIEWS * nodes.dense_ids + view,
            )
            for view, (matrix, block) in enumerate(views)
        ]
    )


def _strongest(matrix: sparse.csr_array) -> sparse.csr_array:
    for row in np.flatnonzero(np.diff(matrix.indptr) > MOST_FEATURES).tolist():
        values = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
        values[np.argpartition(-np.abs(values), MOST_FEATURES)[MOST_FEATURES:]] = 0
    matrix.eliminate_zeros()
    return matrix
