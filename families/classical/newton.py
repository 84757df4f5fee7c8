"""Regularised linear models by Newton's method with conjugate gradients.

scikit-learn's solvers need the matrix multiplied out and then copy it, which for character n-grams
takes several times the memory and time. This needs only products with the blocks.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from benchmarks.api import Array
from families.classical.matrix import Block, times, transposed_times

MAX_STEPS, MAX_INNER_STEPS, MAX_HALVINGS = 50, 40, 20

type Expansion = tuple[Array, Array, Callable[[Array], Array]]
"""At some scores: the losses, their slopes, and a function that multiplies by their curvature."""
type Loss = Callable[[Array, Array], Expansion]


def squared_hinge(scores: Array, targets: Array) -> Expansion:
    signs = 2 * targets - 1
    shortfall = np.maximum(1 - signs * scores, 0)
    curvature = np.float32(2) * (shortfall > 0)
    return shortfall**2, -2 * signs * shortfall, lambda change: curvature * change


def cross_entropy(scores: Array, targets: Array) -> Expansion:
    logs = scores - scores.max(axis=1, keepdims=True)
    logs -= np.log(np.exp(logs).sum(axis=1, keepdims=True))
    odds = np.exp(logs)

    def curve(change: Array) -> Array:
        return odds * (change - np.einsum("ij,ij->i", odds, change)[:, None])

    return -targets * logs, odds - targets, curve


def minimise(
    loss: Loss,
    blocks: Sequence[Block],
    targets: Array,
    costs: Array,
    intercepts: Array,
    tolerance: float,
    progress: Callable[[float], None],
    scales: Array | None = None,
) -> tuple[Array, bool]:
    """Minimise the losses times each row's cost, plus half the squared weights.

    `intercepts` are the best ones without features; starting there keeps `tolerance` as strict
    for uneven classes as for even ones. Returns the weights with the unpenalised intercepts as
    their last row, and whether the gradient fell to `tolerance` times its first size.
    `scales` gives each column of `targets` its own multiples of the features. The weights that
    are returned include them.
    """
    shape = (sum(block.width for block in blocks) + 1, targets.shape[1])
    costs = costs[:, None]

    def scaled(weights: Array) -> Array:
        return weights if scales is None else weights * scales

    def forward(weights: Array) -> Array:
        return times(blocks, scaled(weights[:-1])) + weights[-1]

    def backward(slopes: Array, weights: Array) -> Array:
        slopes = costs * slopes
        sums = scaled(transposed_times(blocks, slopes))
        sums += weights[:-1]
        return np.vstack([sums, slopes.sum(axis=0)]).ravel()

    def evaluate(weights: Array) -> tuple[float, Array, LinearOperator]:
        losses, slopes, curve = loss(forward(weights), targets)
        value = (costs * losses).sum(dtype=float) + (weights[:-1] ** 2).sum(dtype=float) / 2
        gradient = backward(slopes, weights)

        def bend(flat: Array) -> Array:
            change = flat.reshape(shape)
            bent = backward(curve(forward(change)), change)
            bent[-shape[1] :] += change[-1]  # The intercepts alone may have no curvature at all.
            return bent

        return value, gradient, LinearOperator((gradient.size,) * 2, bend, dtype=np.float32)

    weights = np.zeros(shape, np.float32)
    weights[-1] = intercepts
    value, gradient, hessian = evaluate(weights)
    first = max(float(np.linalg.norm(gradient)), 1)
    converged = True
    for _ in range(MAX_STEPS):
        left = float(np.linalg.norm(gradient)) / first
        if left <= tolerance:
            break
        progress(float(np.clip(np.log(left) / np.log(tolerance), 0, 1)))
        step = cg(hessian, -gradient, rtol=0.2, maxiter=MAX_INNER_STEPS)[0].reshape(shape)
        for _ in range(MAX_HALVINGS):
            trial = evaluate(weights + step)
            if trial[0] < value:
                break
            step /= 2
        else:
            break  # As close as float32 can tell.
        weights += step
        value, gradient, hessian = trial
    else:
        converged = False
    weights[:-1] = scaled(weights[:-1])
    return weights, converged
