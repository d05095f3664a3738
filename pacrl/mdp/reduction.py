"""Dong et al.'s Appendix C: an episodic model as a discounted one that restarts for ever."""

from fractions import Fraction
from typing import Literal

import numpy as np
from scipy import sparse

from pacrl._validate import choice, within
from pacrl.mdp.arrays import MAX_PAIRS, check_size, entry_rows
from pacrl.mdp.models import DiscountedMDP, EpisodicMDP


def to_discounted(
    mdp: EpisodicMDP, variant: Literal["repaired", "printed"] = "repaired", *, gamma: float | None = None
) -> DiscountedMDP:
    """Stack H copies of the states, one for each step, and lead the last back to the start.

    State s at step t becomes state ``t * S + s``, labelled like "s@t", so ``policy.reshape(H, S)``
    turns a policy of the new model into one of the old. Its reward is multiplied by
    ``gamma ** (H - t)``, which cancels the discount within an episode. In the repaired variant every
    policy's start value is therefore ``gamma**H / (1 - gamma**H)`` times its episodic one.

    Parameters
    ----------
    mdp : EpisodicMDP
        The paper has one start state; a start distribution works as well. Rewards that depend on the
        next state are replaced by their means, which keeps every value.
    variant : {"repaired", "printed"}
        As printed, the last step pays nothing and gamma is 1 - 1/H. That drops the last of the H
        rewards, and for H <= 2 it leaves the range gamma > 1/2 of the paper's Theorem 1. Our repair
        pays the last step like the others and takes gamma = max(1 - 1/H, 2/3).
    gamma : float, optional
        Another discount in (0, 1), instead of the variant's own.

    Examples
    --------
    >>> import pacrl
    >>> river = pacrl.gallery.river_swim(3, horizon=4)
    >>> endless = pacrl.to_discounted(river)
    >>> endless.n_states, endless.gamma
    (12, 0.75)
    >>> policy = pacrl.solve(endless).policy.reshape(4, 3)
    >>> pacrl.evaluate(river, policy).start_value > pacrl.solve(river).start_value - 1e-9  # still optimal
    True
    """
    if not isinstance(mdp, EpisodicMDP):
        raise TypeError(f"mdp must be an EpisodicMDP, got {mdp!r:.80}")
    repaired = choice("variant", variant, ("repaired", "printed")) == "repaired"
    horizon, n_states, n_pairs = mdp.horizon, mdp.n_states, mdp.n_states * mdp.n_actions
    discount = 1 - Fraction(1, horizon)
    if gamma is not None:
        discount = within("gamma", gamma, "(0, 1)")
    elif repaired:
        discount = max(discount, Fraction(2, 3))
    kernel = mdp.kernel
    n_onward = (horizon - 1) * kernel.nnz if mdp.stationary else int(kernel.indptr[-1 - n_pairs])
    n_entries = n_onward + n_pairs * int(np.count_nonzero(mdp.start))
    check_size("horizon x states x actions", horizon * n_pairs, MAX_PAIRS)
    check_size("the number of transitions", n_entries)

    start = np.concatenate([mdp.start, np.zeros((horizon - 1) * n_states)])
    moves = kernel[(mdp.rows_per_step * np.arange(horizon - 1)[:, None] + np.arange(n_pairs)).ravel()]
    arrivals = moves.indices + n_states * (entry_rows(moves) // n_pairs + 1)
    onward = sparse.csr_array((moves.data, arrivals, moves.indptr), (moves.shape[0], horizon * n_states))
    restart = sparse.csr_array(start[None, :])[np.zeros(n_pairs, dtype=int)]
    rewards = mdp.rewards * float(discount) ** np.arange(horizon, 0, -1)[:, None, None]
    if not repaired:
        rewards[-1] = 0.0
    return DiscountedMDP(
        sparse.vstack([onward, restart]),
        rewards.reshape(horizon * n_states, mdp.n_actions),
        gamma=discount,
        start=start,
        state_labels=[f"{label}@{t}" for t in range(horizon) for label in mdp.state_labels],
        action_labels=mdp.action_labels,
        available=np.tile(mdp.available, (horizon, 1)),
    )
