"""What a fixed policy does in a known model: its values, its visits and the variance of its return."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pacrl.mdp import _bellman, _linear, _refining, arrays, availability
from pacrl.mdp.arrays import Floats, read_only
from pacrl.mdp.labels import Policy, by_index
from pacrl.mdp.models import MDP, DiscountedMDP, EpisodicMDP, check_model, lacking
from pacrl.mdp.steps import at_step


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """A policy's values. The arrays are read-only.

    Attributes
    ----------
    values : ndarray
        The expected return, as ``[s]`` when discounted and as ``[t, s]`` with H rows when episodic.
    q_values : ndarray
        The same after a chosen first action, as ``[s, a]`` or ``[t, s, a]``; ``-inf`` if it is not available.
    start_value : float
        The expected return from the start distribution.
    error_bound : float
        No entry of ``values`` is further than this from the truth, rounding included.
    """

    values: Floats
    q_values: Floats
    start_value: float
    error_bound: float

    def __repr__(self) -> str:
        return f"Evaluation(start_value={self.start_value:.10g})"


@dataclass(frozen=True, eq=False, repr=False)
class ReturnVariance:
    """The variance of a policy's return. The arrays are read-only, and are ``[s]`` or ``[t, s]``.

    Attributes
    ----------
    variances : ndarray
        The variance of the return from each state.
    local_variances : ndarray
        The variance that one step adds: that of the reward plus the (discounted) next value.
    values : ndarray
        The mean of the return from each state.
    start_variance : float
        The variance of the whole return, including what a random start adds.
    """

    variances: Floats
    local_variances: Floats
    values: Floats
    start_variance: float

    def __repr__(self) -> str:
        return f"ReturnVariance(start_variance={self.start_variance:.10g})"


def evaluate(mdp: MDP, policy: Policy) -> Evaluation:
    """The values of a policy, each to within 1e-9 of its state's scale.

    The scale is what the policy would earn from there if every reward counted as positive. The limits of
    that tolerance, and the warning if it is missed, are as for :func:`solve`.

    The policy gives actions, ``[s]`` or ``[t, s]``, or probabilities, ``[s, a]`` or ``[t, s, a]``. The
    forms with t are for episodic models. If ``[t, s]`` and ``[s, a]`` have the same shape, integers are
    read as actions and floats as probabilities.

    It may instead map each state's label to an action's label, or be a list of such mappings, one for
    each step. A number there is a label, not an index. Terminal states may be left out.

    A policy that gives any chance to an action that is not available is refused.

    Examples
    --------
    >>> import pacrl
    >>> river = pacrl.gallery.river_swim(3, horizon=10)
    >>> pacrl.evaluate(river, [0, 0, 0])  # always left, for 0.005 a step
    Evaluation(start_value=0.05)
    """
    return _evaluate(mdp, _probabilities(mdp, policy), mdp.rewards)


def occupancy(mdp: MDP, policy: Policy, *, per_step: bool = False) -> Floats:
    """The expected number of visits to each pair, from the start distribution.

    These are Dann and Brunskill's weights w(s, a), which sum to H. In a discounted model a visit at
    step t counts ``gamma**t``, and they sum to 1 / (1 - gamma). Each is right to 1e-9 of itself, however
    small, within the limits that :func:`solve` states.

    The policy is as for :func:`evaluate`, and the result is ``[s, a]``. With ``per_step``, which is for
    episodic models only, it is instead the probability of each pair at each step, ``[t, s, a]``.

    Examples
    --------
    >>> import pacrl
    >>> river = pacrl.gallery.river_swim(3, horizon=3)
    >>> pacrl.occupancy(river, [1, 1, 1]).round(2)  # always right, yet seldom at the far bank
    array([[0.  , 1.59],
           [0.  , 1.2 ],
           [0.  , 0.21]])
    """
    choices = _probabilities(mdp, policy)
    if isinstance(mdp, DiscountedMDP):
        if per_step:
            raise ValueError(f"per_step={per_step} needs an episodic model, got {mdp!r}")
        return _refining.discounted_visits(_chain(mdp, choices), mdp.start, mdp.gamma)[:, None] * choices
    kernel, states = mdp.kernel, mdp.start
    arrivals = kernel.T
    visits = np.empty(choices.shape)
    for t in range(mdp.horizon):
        visits[t] = states[:, None] * choices[t]
        if not mdp.stationary:
            arrivals = at_step(kernel, mdp.rows_per_step, t).T
        states = arrivals @ visits[t].ravel()
    return visits if per_step else visits.sum(axis=0)


def return_variance(mdp: MDP, policy: Policy) -> ReturnVariance:
    """The variance of a policy's return, by the variance Bellman equation.

    Dann and Brunskill's Lemma 4 says that the variance is itself a value function, whose rewards are
    the local variances: ``W[t] = local[t] + P[t] W[t+1]``. With discounting it becomes
    ``W = local + gamma**2 P W``. Here the local variance also counts the randomness of the action,
    and of a reward that depends on the next state; the paper has neither. The policy is as for
    :func:`evaluate`.

    Each state's standard deviation is right to 1e-9 of the root mean square of its return with every
    reward counted as positive, within the limits that :func:`solve` states.
    """
    choices = _probabilities(mdp, policy)
    mean = _evaluate(mdp, choices, mdp.rewards)
    if isinstance(mdp, DiscountedMDP):
        local, variances = _discounted_variances(mdp, choices, mean.values)
    else:
        later = np.vstack([mean.values[1:], np.zeros(mdp.n_states)])
        steps = zip(mdp.rewards, mean.values, later, range(mdp.horizon), strict=True)
        surprises = np.array([_squared_surprises(mdp, *step) for step in steps])
        local = (choices * surprises).sum(axis=-1)
        variances = _evaluate(mdp, choices, surprises).values
    from_start = np.atleast_2d(variances)[0] + (np.atleast_2d(mean.values)[0] - mean.start_value) ** 2
    return ReturnVariance(read_only(variances), read_only(local), mean.values, float(mdp.start @ from_start))


def _discounted_variances(
    mdp: DiscountedMDP, choices: np.ndarray, means: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The local and the whole variances. The first need the means to every digit of a float."""
    chain, gamma = _chain(mdp, choices), mdp.gamma
    values = _refining.refine_values(chain, (choices * mdp.rewards).sum(axis=1), gamma, means)
    local = (choices * _squared_surprises(mdp, mdp.rewards, values.high, gamma * values.high)).sum(axis=-1)
    variances = _refining.refine_values(chain, local, gamma**2, leak=(1 - gamma) * (1 + gamma))
    _refining.warn_unless(values.settled and variances.settled, gamma)
    return local, np.maximum(variances.high, 0.0)


def _evaluate(mdp: MDP, choices: np.ndarray, rewards: np.ndarray) -> Evaluation:
    kernel, rows_per_step, q_values = mdp.kernel, mdp.rows_per_step, np.empty(choices.shape)
    noise = _bellman.relative_noise(mdp.max_successors + int(np.count_nonzero(choices, axis=-1).max()))

    def back_up(later: np.ndarray, *t: int) -> np.ndarray:
        q_values[t] = _bellman.all_q_values(at_step(kernel, rows_per_step, *t), rewards[t], later)
        return np.einsum("sa,sa->s", choices[t], q_values[t])

    def rounding(values: np.ndarray) -> float:
        # Large Q-values of both signs can cancel in a mixed policy, so the values alone do not set the scale.
        return noise * float(max(np.abs(values).max(), (choices * np.abs(q_values)).sum(axis=-1).max()))

    if isinstance(mdp, DiscountedMDP):
        chain, paid = _chain(mdp, choices), (choices * rewards).sum(axis=1)
        guess = _linear.discounted_values(chain, paid, mdp.gamma)
        values = back_up(mdp.gamma * guess)
        error = _linear.error_bound(values - guess, mdp.gamma, rounding(guess))
        if not _refining.is_accurate(values, error):
            refined = _refining.refine_values(chain, paid, mdp.gamma, guess)
            _refining.warn_unless(refined.settled, mdp.gamma)
            guess = _refining.mended(guess, refined.high, refined.high)
            values = back_up(mdp.gamma * guess)
            error = _linear.error_bound(values - guess, mdp.gamma, rounding(guess))
    else:
        values = np.zeros((mdp.horizon + 1, mdp.n_states))
        for t in reversed(range(mdp.horizon)):
            values[t] = back_up(values[t + 1], t)
        values = values[:-1]
        error = mdp.horizon * rounding(values)
    start_value = float(mdp.start @ np.atleast_2d(values)[0])
    q_values = availability.barred(q_values, mdp.available)
    return Evaluation(read_only(values), read_only(q_values), start_value, error)


def _squared_surprises(
    mdp: MDP, rewards: np.ndarray, values: np.ndarray, later: np.ndarray, t: int = 0
) -> np.ndarray:
    """The mean of (reward + later(s') - values(s))**2 for each pair. Centring first avoids cancellation."""
    whole = mdp.kernel
    kernel, first = at_step(whole, mdp.rows_per_step, t), whole.indptr[t * mdp.rows_per_step]
    pairs, own = arrays.entry_rows(kernel), mdp.transition_rewards
    paid = rewards.take(pairs) if own is None else own[first : first + kernel.nnz]
    surprises = paid + later[kernel.indices] - values[pairs // mdp.n_actions]
    return np.add.reduceat(kernel.data * surprises**2, kernel.indptr[:-1]).reshape(rewards.shape)


def _chain(mdp: DiscountedMDP, choices: np.ndarray) -> _bellman.Matrix:
    """The policy's transition matrix between states."""
    matrix, pairs = _bellman.as_matrix(mdp.kernel), np.flatnonzero(choices)
    if len(pairs) == mdp.n_states:
        return matrix[pairs]
    mixture = (choices.take(pairs), (pairs // mdp.n_actions, pairs))
    return sparse.csr_array(mixture, shape=(mdp.n_states, choices.size)) @ matrix


def _probabilities(mdp: MDP, policy: Policy) -> np.ndarray:
    """Any form of policy as probabilities, in the shape of ``mdp.rewards``."""
    check_model(mdp)
    choices = _read_policy(mdp, by_index(mdp, policy))
    if not mdp.available.all():
        for *t, state, action in np.argwhere((choices > 0) & ~mdp.available)[:1]:
            when = f", at step {t[0]}" if any(t) else ""
            raise ValueError(f"policy takes {lacking(mdp, state, action)}{when}")
    return choices


def _read_policy(mdp: MDP, policy: Policy) -> np.ndarray:
    table, full = arrays.numbers("policy", policy), mdp.rewards.shape
    action_shapes, probability_shapes = {full[:-1], (mdp.n_states,)}, {full, full[-2:]}
    are_actions = table.shape in action_shapes
    if are_actions and table.shape in probability_shapes:
        are_actions = np.asarray(policy).dtype.kind in "biu"
    if are_actions:
        choices = table[..., None] == np.arange(mdp.n_actions)
        wrong = np.argwhere(~choices.any(axis=-1))
        if wrong.size:
            raise ValueError(
                f"policy{wrong[0].tolist()} must be an action from 0 to {mdp.n_actions - 1}, "
                f"got {table[tuple(wrong[0])]:g}"
            )
        return np.broadcast_to(choices.astype(float), full)
    if table.shape not in probability_shapes:
        actions, probabilities = (
            " or ".join(map(str, sorted(shapes, key=len))) for shapes in (action_shapes, probability_shapes)
        )
        raise ValueError(
            f"policy must have shape {actions} for actions, or {probabilities} for probabilities, "
            f"got {table.shape}"
        )
    rows = sparse.csr_array(table.reshape(-1, mdp.n_actions))
    advice = "; give actions as integers" if isinstance(mdp, EpisodicMDP) and table.shape == full[:-1] else ""
    arrays.normalise_rows(
        "policy", rows, lambda row: str([int(i) for i in np.unravel_index(row, table.shape[:-1])]), advice
    )
    return np.broadcast_to(rows.toarray().reshape(table.shape), full)
