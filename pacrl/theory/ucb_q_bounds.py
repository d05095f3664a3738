r"""Bounds on Q-learning with UCB, with every constant written out.

Dong, Wang, Chen and Wang state Lemma 2, Lemma 1 and Theorem 1 up to constants and logarithms. The
explicit forms here are our own results. They hold for the paper's algorithm with any ``c2`` of at
least 1; the claims ``dw.phi``, ``dw.lemma-1`` and ``dw.explicit-bound`` check their derivations.

The expressions use the symbols of :mod:`pacrl.theory.ucb_q`, and three more. ``W`` and ``w_bar``
bound the sum of a sequence of weights and each weight in it; the paper calls them :math:`C` and
:math:`w`. ``n`` is a number of steps.

>>> f"{mistake_bound(n_states=3, n_actions=2, gamma=0.6, epsilon=0.05, delta=0.1):.3g}"
'1.07e+12'
"""

from typing import Any

import mpmath
import sympy as sp

from pacrl._validate import within
from pacrl.theory.inputs import chain
from pacrl.theory.ucb_q import A, H, S, c_2, c_3, constants, delta, ell, epsilon, gamma, h, iota, k

__all__ = [
    "Phi",
    "W",
    "gap_count_bound",
    "mistake_bound",
    "n",
    "noise",
    "rho",
    "sharp_mistake_bound",
    "sharp_total_loss",
    "total_loss",
    "w_bar",
    "weighted_error_bound",
]

W, w_bar = sp.symbols("W wbar", positive=True)
n = sp.Symbol("n", positive=True, integer=True)
x, B = sp.symbols("x B", positive=True)  # the size of a gap, and the scale of a closed form
_iota = constants.definition(iota).subs(k, sp.ceiling(W / w_bar))

#: The factor by which one round of the proof of Lemma 2 can raise the largest weight.
rho = 1 + 1 / H

# What one round costs: the bonuses, and then the first visits and the drift of the values.
bonuses = 2 * c_3 * h * sp.sqrt(H * S * A * w_bar * W * _iota)
drift = w_bar * h * (S * A + gamma * rho * S)

#: Lemma 2: the most that the weighted errors of the estimates can add up to.
Phi = bonuses / (1 - gamma * sp.sqrt(rho)) + drift / (1 - gamma * rho)
# An upper bound on Phi, for the paper's H.
simple_Phi = (
    sp.Rational(12, 5) * c_3 * sp.sqrt(h**5 * S * A * ell * w_bar * W * _iota)
    + sp.Rational(12, 5) * w_bar * S * A * h**2
)

# A weighted sum of gaps is at most the cost of one round, taken at weights that add up to h W.
one_round = bonuses + drift
weighted_gaps = one_round.xreplace({W: h * W})

#: The most by which the losses of ``n`` mistakes exceed the discounted gaps that follow them.
noise = gamma * h**2 * sp.sqrt(n * sp.log(2 * n * (n + 1) / delta) / 2)

#: The most that the losses of the first ``n`` mistakes can add up to.
total_loss = Phi.xreplace({W: h * n, w_bar: h}) + noise
# The same, from one round on heavier weights. This saves a power of h.
sharp_total_loss = weighted_gaps.xreplace({W: h * n, w_bar: h}) + noise

# Closed forms. Gaps above x, and mistakes, number at most `solved` at B = B_gaps and at B = B_seven.
# Mistakes also number at most `sharp_solved` at B = B_six.
solved = 2 * B * sp.log(13 * S * A * B**2 / delta)
sharp_solved = 2 * B * sp.log(13 * S * A * h**2 * B**2 / delta)
B_gaps = S * A * (sp.Rational(144, 25) * c_3**2 * h**5 * ell / x**2 + sp.Rational(24, 5) * h**2 / x)
B_seven = 7 * c_3**2 * S * A * h**7 * ell / epsilon**2
B_six = 5 * c_3**2 * S * A * h**6 * ell / epsilon**2

# The bounds are claimed in `ranges`, at the paper's H. Optimism holds for any H in `optimism_ranges`.
_discount, _confidence = chain(sp.S.Half, "<", gamma, "<", 1), chain(0, "<", delta, "<", 1)
ranges = _discount + chain(0, "<", epsilon, "<=", h) + _confidence + chain(1, "<=", c_2)
optimism_ranges = _discount + _confidence + chain(1, "<=", c_2) + chain(1, "<=", H)

# Appendix C, repaired: episodes of K steps are learned with this discount and this accuracy.
K = sp.Symbol("K", positive=True, integer=True)
layered_discount = sp.Max(1 - 1 / K, sp.Rational(2, 3))
least_shrinkage = sp.Rational(8, 27)  # of layered_discount**K
layered_accuracy = least_shrinkage * epsilon
layered_factor = gamma**K / (1 - gamma**K)  # a policy's discounted value, over its episodic one


def weighted_error_bound(
    total_weight: float,
    max_weight: float,
    *,
    n_states: int,
    n_actions: int,
    gamma: float,
    epsilon: float,
    delta: float,
    c2: float | None = None,
) -> float:
    """Lemma 2 with explicit constants: a bound on weighted sums of the estimates' errors.

    With probability at least ``1 - delta/2`` it holds for all sequences of weights at once.

    Parameters
    ----------
    total_weight, max_weight
        Bounds on the sum of the weights and on each one: ``W`` and ``w_bar``.
    n_states, n_actions, gamma, epsilon, delta
        The problem's sizes and discount, and the agent's settings.
    c2
        The scale of the bonus, at least 1. The default is the paper's.
    """
    weights = {
        W: sp.Rational(within("total_weight", total_weight, "(0, inf)")),
        w_bar: sp.Rational(within("max_weight", max_weight, "(0, inf)")),
    }
    given = _given(n_states, n_actions, gamma, epsilon, delta, c2)
    return float(constants.evaluate(Phi.xreplace(weights), **given))


def gap_count_bound(
    gap: float,
    *,
    n_states: int,
    n_actions: int,
    gamma: float,
    epsilon: float,
    delta: float,
    c2: float | None = None,
) -> int:
    """Lemma 1 with explicit constants: fewer steps than this take an action worse than ``gap``.

    An action's gap is ``V*(s) - Q*(s, a)``. With probability at least ``1 - delta/2`` the bound holds
    for all gaps at once. The other arguments are those of :func:`weighted_error_bound`.
    """
    threshold = sp.Rational(within("gap", gap, "(0, inf)"))
    given = _given(n_states, n_actions, gamma, epsilon, delta, c2)
    return _least_solution(Phi.xreplace({W: n, w_bar: sp.S.One}) / threshold, given)


def mistake_bound(
    *, n_states: int, n_actions: int, gamma: float, epsilon: float, delta: float, c2: float | None = None
) -> int:
    """Theorem 1 with explicit constants: with probability ``1 - delta``, mistakes are fewer than this.

    It is the least ``n`` with ``n * epsilon >= total_loss``. Mistakes are those of
    the paper's Definition 1. The arguments are those of :func:`weighted_error_bound`.
    """
    given = _given(n_states, n_actions, gamma, epsilon, delta, c2)
    return _least_solution(total_loss / constants.inputs["epsilon"], given)


def sharp_mistake_bound(
    *, n_states: int, n_actions: int, gamma: float, epsilon: float, delta: float, c2: float | None = None
) -> int:
    """A bound like :func:`mistake_bound` that grows as the sixth power of ``1/(1 - gamma)``, not the seventh.

    It holds for the same algorithm, with the same probability, and takes the same arguments.

    >>> f"{sharp_mistake_bound(n_states=6, n_actions=2, gamma=0.99, epsilon=0.1, delta=0.1):.3g}"
    '3.46e+21'
    """
    given = _given(n_states, n_actions, gamma, epsilon, delta, c2)
    return _least_solution(sharp_total_loss / constants.inputs["epsilon"], given)


def _given(
    n_states: int, n_actions: int, gamma: float, epsilon: float, delta: float, c2: float | None
) -> dict[str, Any]:
    given = {"n_states": n_states, "n_actions": n_actions, "gamma": gamma, "epsilon": epsilon, "delta": delta}
    return given if c2 is None else given | {"c_2": within("c2", c2, "[1, inf)")}


def _least_solution(increasing: sp.Expr, given: dict[str, Any]) -> int:
    """The least whole ``n`` that is at least the given increasing function of ``n``."""
    expression = constants.exact(increasing, **given)
    function = sp.lambdify(n, expression, "mpmath")
    # The answer is about the square of the first value. Allow for its digits and for cancellation.
    magnitude = int(sp.log(1 + expression.subs(n, 1).evalf(15, maxn=5000), 10).evalf())
    with mpmath.workdps(40 + 3 * magnitude):
        # Iterating from below cannot jump past a solution, and each round halves the distance.
        count = 1
        while (needed := int(mpmath.ceil(function(mpmath.mpf(count))))) > count:
            count = needed
    return count
