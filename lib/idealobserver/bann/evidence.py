"""MacKay's evidence framework. It sees one vector of weights and knows no architecture."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np
from scipy.linalg.lapack import dposv, dpotrf

GRADIENT_TOLERANCE = 1e-8  # tight, so that the digits in the book hold on other machines
ALPHA_TOLERANCE = 1e-3  # on log alpha, whose own error bar is about sqrt(2 / gamma)
MAX_NEWTON_STEPS = 500


class Expansion(NamedTuple):
    """The data's error, -log P(D | w), with its slope and curvature at one weight vector."""

    value: float
    gradient: np.ndarray = np.empty(0)
    gauss_newton: np.ndarray = np.empty(0)  # the linearised model's Hessian; never negative
    hessian: np.ndarray = np.empty(0)


class Expand(Protocol):
    def __call__(self, w: np.ndarray, *, ceiling: float = ...) -> Expansion:
        """Expand the error about ``w``. Above ``ceiling`` the value alone will do."""


class Prior(NamedTuple):
    """Each group of weights is N(0, 1 / alpha), and each alpha has a gamma hyperprior.

    That hyperprior counts as ``number`` imaginary weights, each of size ``size``.
    """

    groups: np.ndarray  # the group of each weight
    number: np.ndarray
    size: np.ndarray


@dataclass(frozen=True, eq=False)
class Posterior:
    """Laplace's approximation to the weights' posterior, at given precisions."""

    mode: np.ndarray
    covariance: np.ndarray
    alpha: np.ndarray  # the precision of each group
    gamma: np.ndarray  # the number of its weights that the data determine
    log_evidence: float
    converged: bool = True
    cycles: int = 0  # of re-estimation


def most_probable(
    expand: Expand,
    w: np.ndarray,
    precision: np.ndarray,
    tolerance: float = GRADIENT_TOLERANCE,
    at: Expansion | None = None,
) -> tuple[np.ndarray, Expansion, bool]:
    """Minimise error + ``precision @ w**2 / 2`` by Newton steps, damped as Levenberg's are.

    A caller who is already near the minimum passes ``at = expand(w)``. Returns the weights, the
    expansion there, and whether the gradient fell below ``tolerance``.
    """
    damping = 1.0 if at is None else 0.0
    at, diagonal, identity = at or expand(w), np.diag(precision), np.eye(len(w))
    for _ in range(MAX_NEWTON_STEPS):
        gradient = at.gradient + precision * w
        if np.abs(gradient / np.sqrt(1 + precision)).max() < tolerance:
            return w, at, True
        A = at.hessian + diagonal
        # Lift negative curvature well clear of zero. A nearly singular step magnifies rounding
        # errors, until they decide which minimum is found.
        indefinite = dpotrf(A)[1]
        lift = -4 * np.linalg.eigvalsh(A)[0] if indefinite else 0.0
        step = -dposv(A + (lift + damping) * identity, gradient)[1]
        # Take the step if it gains at least a tenth of what the quadratic promised.
        value = at.value + precision @ w**2 / 2
        promised, rounding = -step @ (gradient + A @ step / 2), 1e-11 * (1 + abs(value))
        penalty = precision @ (w + step) ** 2 / 2
        ceiling = value - promised / 10 + rounding - penalty
        there = expand(w + step, ceiling=ceiling)
        if there.value <= ceiling:
            w, at, damping = w + step, there, damping / 2
        else:
            damping = max(5 * damping, precision.min())
    return w, at, False


def laplace(w: np.ndarray, at: Expansion, groups: np.ndarray, alpha: np.ndarray) -> Posterior:
    """Fit a Gaussian at the mode ``w``, with precision A = Gauss-Newton matrix + diag(alpha)."""
    precision = alpha[groups]
    factor, covariance, singular = dposv(at.gauss_newton + np.diag(precision), np.eye(len(w)))
    gamma = np.bincount(groups, 1 - precision * covariance.diagonal())
    # The best fit, times the Occam factor: the posterior's volume over the prior's.
    log_occam = (np.log(precision).sum() - precision @ w**2) / 2 - np.log(factor.diagonal()).sum()
    log_evidence = float(log_occam - at.value)
    return Posterior(w, covariance, alpha, gamma, log_evidence, converged=not singular)


def reestimate(
    expand: Expand, w: np.ndarray, prior: Prior, alpha: np.ndarray, max_cycles: int
) -> Posterior:
    """Alternate between the most probable weights and MacKay's alpha = gamma / |w|^2."""
    at, distance, cycles = expand(w), 0.1, 0
    rate, previous = np.ones_like(alpha), np.zeros_like(alpha)
    while cycles < max_cycles:
        cycles += 1
        # While the precisions are far from settled, a rough minimum will do.
        w, at, _ = most_probable(expand, w, alpha[prior.groups], min(2 * distance, 1), at)
        gamma = laplace(w, at, prior.groups, alpha).gamma + prior.number
        squares = np.bincount(prior.groups, w**2) + prior.number * prior.size**2
        change = np.log(gamma / squares / alpha)
        distance = np.abs(change).max()
        if distance < ALPHA_TOLERANCE:
            break
        # Same fixed point, fewer cycles: lengthen steps that keep their sign, halve the others.
        rate = np.where(change * previous < 0, rate / 2, np.minimum(1.3 * rate, 4))
        alpha, previous = alpha * np.exp(np.clip(rate * change, -1, 1)), change
    w, at, converged = most_probable(expand, w, alpha[prior.groups], at=at)
    posterior = laplace(w, at, prior.groups, alpha)
    converged = converged and posterior.converged and distance < ALPHA_TOLERANCE
    return replace(posterior, converged=converged, cycles=cycles)
