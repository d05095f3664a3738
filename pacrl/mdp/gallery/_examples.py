"""Models to try a learner on."""

from collections.abc import Mapping, Sequence, Set
from fractions import Fraction

import numpy as np
from scipy import sparse

from pacrl._validate import whole, within
from pacrl.mdp.arrays import MAX_PAIRS, check_size
from pacrl.mdp.gallery._tables import kernel_of, no_rewards
from pacrl.mdp.models import MDP, build, episodic_or_discounted


@episodic_or_discounted
def river_swim(n_states: int = 6, *, horizon: int | None = None, gamma: float | None = None) -> MDP:
    """A river with a small reward at the near bank and a large one upstream.

    The start is state 0. Action 0, "left", surely moves one state down, and pays 0.005 in state 0.
    Action 1, "right", moves down, stays or moves up with probabilities 0.05, 0.6 and 0.35, and pays 1
    in the last state. In state 0 it moves up with probability 0.6, and in the last state it slips
    down with probability 0.4. There must be at least 2 states.

    Examples
    --------
    >>> import pacrl
    >>> best = pacrl.solve(pacrl.gallery.river_swim(3, horizon=5))
    >>> best.policy[:, 0]  # at the near bank, swim upstream only while there is time to arrive
    array([1, 1, 1, 0, 0])
    """
    n_states = whole("n_states", n_states, 2)
    rewards = no_rewards(n_states, 2)
    left, right = 0, 1
    states, last = np.arange(n_states), n_states - 1
    inner = states[1:-1]
    kernel = kernel_of(
        rewards.shape,
        (states, left, np.maximum(states - 1, 0), 1.0),
        (inner, right, inner - 1, 0.05),
        (inner, right, inner, 0.6),
        (inner, right, inner + 1, 0.35),
        (0, right, [0, 1], [0.4, 0.6]),
        (last, right, [last - 1, last], [0.4, 0.6]),
    )
    rewards[0, left], rewards[last, right] = 0.005, 1.0
    return build(kernel, rewards, horizon=horizon, gamma=gamma, action_labels=("left", "right"))


@episodic_or_discounted
def combination_lock(
    n_states: int = 6,
    n_actions: int = 2,
    *,
    seed: int | None = None,
    horizon: int | None = None,
    gamma: float | None = None,
) -> MDP:
    """A chain in which one action leads on and every other leads back to the start.

    The start is state 0. The last state absorbs and pays 1 a step, and nothing else pays. Random
    actions get there in one attempt with probability ``n_actions ** -(n_states - 1)``. An episode
    needs a horizon of at least ``n_states`` to collect anything.

    There must be at least 2 states and 2 actions. A ``seed`` draws the combination. Without one the right
    action is always the last, so that breaking ties towards the lowest index is no help.
    """
    n_states, n_actions = whole("n_states", n_states, 2), whole("n_actions", n_actions, 2)
    rewards = no_rewards(n_states, n_actions)
    states, actions = np.indices(rewards.shape)
    combination = np.full((n_states, 1), n_actions - 1)
    if seed is not None:
        combination = np.random.default_rng(whole("seed", seed)).integers(n_actions, size=(n_states, 1))
    next_states = np.where(actions == combination, states + 1, 0)
    next_states[-1], rewards[-1] = n_states - 1, 1.0
    kernel = kernel_of(rewards.shape, (states, actions, next_states, 1.0))
    return build(kernel, rewards, horizon=horizon, gamma=gamma)


@episodic_or_discounted
def deep_sea(
    size: int = 6,
    *,
    move_cost: float = 0.01,
    windy: bool = False,
    seed: int | None = 0,
    horizon: int | None = None,
    gamma: float | None = None,
) -> MDP:
    """DeepSea, as the bsuite library defines it: a dive in which only going right every time finds treasure.

    The diver starts at the top left of a square grid, and each step goes one row down and one column left
    or right. The states are the cells that can be reached, labelled like "r2c1", and "end", which follows
    the last row and pays nothing. The original's horizon is ``size``; a shorter one finds no treasure.

    There, going right costs ``move_cost / size``, and in the last cell it also earns 1. We add
    ``move_cost / size`` to each step of the dive: left pays that much, right pays 0, and the treasure pays 1.
    So each return is the original's plus ``move_cost``, which lies in [0, 1), and regret is unchanged.

    The ``seed`` draws which action goes right in each cell, as bsuite's ``mapping_seed`` does. With None it
    is always action 1. If ``windy``, going right leaves the column unchanged with probability ``1 / size``.
    The Gaussian noise on that version's last rewards is left out.

    Examples
    --------
    >>> import pacrl
    >>> sea = pacrl.gallery.deep_sea(10, horizon=10)
    >>> sea.n_states, pacrl.solve(sea).start_value
    (56, 1.0)
    """
    size, cost = whole("size", size, 1), within("move_cost", move_cost, "[0, 1)")
    if windy not in (False, True):
        raise ValueError(f"windy must be True or False, got {windy!r}")
    drift = Fraction(1, size) if windy else Fraction(0)
    end = size * (size + 1) // 2
    rewards = no_rewards(end + 1, 2)
    cells, (row, column) = np.arange(end), np.tril_indices(size)
    right = np.ones(end, int)
    if seed is not None:
        mapping = np.random.RandomState(whole("seed", seed, 0, 2**32 - 1)).binomial(1, 0.5, (size, size))
        right = mapping[row, column]
    below = cells + row + 1
    kernel = kernel_of(
        rewards.shape,
        (cells, 1 - right, np.minimum(below - (column > 0), end), 1.0),
        (cells[:-size], right[:-size], below[:-size] + 1, float(1 - drift)),
        (cells[:-size], right[:-size], below[:-size], float(drift)),
        (cells[-size:], right[-size:], end, 1.0),
        (end, [0, 1], end, 1.0),
    )
    rewards[cells, 1 - right], rewards[end - 1, right[-1]] = float(cost / size), 1.0
    labels = [*(f"r{i}c{j}" for i, j in zip(row, column, strict=True)), "end"]
    return build(kernel, rewards, horizon=horizon, gamma=gamma, state_labels=labels)


@episodic_or_discounted
def grid(
    rows: int = 3,
    columns: int = 3,
    *,
    slip: float = 0.1,
    horizon: int | None = None,
    gamma: float | None = None,
) -> MDP:
    """A walk from the top left corner of a grid to the bottom right, which absorbs and pays 1 a step.

    State ``row * columns + column`` is labelled like "r0c2". The actions are up, right, down and
    left. A move into the edge stays put. With probability ``slip`` a move goes at a right angle to the
    chosen direction, half to each side.
    """
    rows, columns = whole("rows", rows, 1), whole("columns", columns, 1)
    chance = within("slip", slip, "[0, 1]")
    rewards = no_rewards(rows * columns, 4)
    goal = rows * columns - 1
    states = np.arange(goal)
    row, column = np.divmod(states, columns)
    neighbours = [
        np.clip(row + down, 0, rows - 1) * columns + np.clip(column + across, 0, columns - 1)
        for down, across in [(-1, 0), (0, 1), (1, 0), (0, -1)]
    ]
    moves = [
        (states, action, neighbours[(action + turn) % 4], probability)
        for action in range(4)
        for turn, probability in [(0, 1 - chance), (1, chance / 2), (-1, chance / 2)]
    ]
    rewards[goal] = 1.0
    return build(
        kernel_of(rewards.shape, *moves, (goal, range(4), goal, 1.0)),
        rewards,
        horizon=horizon,
        gamma=gamma,
        state_labels=[f"r{i}c{j}" for i in range(rows) for j in range(columns)],
        action_labels=("up", "right", "down", "left"),
    )


@episodic_or_discounted
def bernoulli_bandit(
    means: Sequence[float] = (0.4, 0.6), *, horizon: int | None = None, gamma: float | None = None
) -> MDP:
    """One state, and an action for each coin. With ``horizon=1`` an episode is one pull.

    The model holds the coins' ``means``, each in [0, 1]. Pass ``rewards="bernoulli"`` to :func:`pacrl.run`
    to have them tossed: by default a run pays the mean itself, and one pull reveals it.
    """
    if isinstance(means, str | Set | Mapping) or not np.iterable(means) or not (coins := list(means)):
        raise ValueError(f"means must list one number for each arm, such as [0.4,0.6], got {means!r}")
    rewards = [[float(within("each of means", mean, "[0, 1]")) for mean in coins]]
    return build(np.ones((1, len(coins), 1)), rewards, horizon=horizon, gamma=gamma)


@episodic_or_discounted
def tutor(*, horizon: int | None = None, gamma: float | None = None) -> MDP:
    """A tutor who may teach or set a quiz. The setting is Dann and Brunskill's; the numbers are invented.

    An episode is one student, whose level is the state. Six in ten arrive as novices, three as beginners
    and one as competent. At each step the level rises by one, falls by one or stays. The reward is the
    chance of a right answer, so ``rewards="bernoulli"`` in :func:`pacrl.run` gives the answers themselves.

    =========  ====  ====  ======  ====  ====  ======
    ..         teach               quiz
    ---------  ------------------  ------------------
    level      rise  fall  reward  rise  fall  reward
    =========  ====  ====  ======  ====  ====  ======
    novice     0.6   0     0       0.1   0     0.1
    beginner   0.4   0.05  0.1     0.3   0.1   0.3
    competent  0.2   0.05  0.2     0.5   0.1   0.6
    expert     0     0.1   0.3     0     0     0.9
    =========  ====  ====  ======  ====  ====  ======

    Examples
    --------
    >>> import pacrl
    >>> best = pacrl.solve(pacrl.gallery.tutor(horizon=5))
    >>> print(f"{best.start_value:.4f}", best.policy[:, 0])  # teach a novice while there is time to profit
    1.8486 [0 0 0 0 1]
    """
    rise = np.array([[60, 10], [40, 30], [20, 50], [0, 0]])  # per cent
    fall = np.array([[0, 0], [5, 10], [5, 10], [10, 0]])
    levels, actions = np.indices(rise.shape)
    kernel = kernel_of(
        rise.shape,
        (levels, actions, np.minimum(levels + 1, 3), rise / 100),
        (levels, actions, np.maximum(levels - 1, 0), fall / 100),
        (levels, actions, levels, (100 - rise - fall) / 100),
    )
    return build(
        kernel,
        [[0, 0.1], [0.1, 0.3], [0.2, 0.6], [0.3, 0.9]],
        horizon=horizon,
        gamma=gamma,
        start=[0.6, 0.3, 0.1, 0],
        state_labels=("novice", "beginner", "competent", "expert"),
        action_labels=("teach", "quiz"),
    )


@episodic_or_discounted
def risky_or_safe(epsilon: float = 0.1, *, horizon: int | None = None, gamma: float | None = None) -> MDP:
    """One choice, between a gamble and a sure thing that is slightly worse. It is our own example.

    From "start", which pays nothing, action 0 ("risky") leads to "win" with probability 1/4 and
    otherwise to "lose". Action 1 ("safe") leads to "sure". These three absorb, and pay 1, 0 and
    ``1/4 - 0.6 * epsilon`` a step. At horizon 3 the safe action loses ``1.2 * epsilon``, so a learner
    that once underrates the gamble makes a mistake in every later episode. ``epsilon`` lies in (0, 5/12].
    """
    sure_reward = Fraction(1, 4) - Fraction(3, 5) * within("epsilon", epsilon, "(0, 5/12]")
    (start, win, lose, sure), (risky, safe) = range(4), range(2)
    ends = [[win], [lose], [sure]]
    kernel = kernel_of(
        (4, 2), (start, risky, [win, lose], [0.25, 0.75]), (start, safe, sure, 1.0), (ends, [0, 1], ends, 1.0)
    )
    return build(
        kernel,
        [0, 1, 0, sure_reward],
        horizon=horizon,
        gamma=gamma,
        state_labels=("start", "win", "lose", "sure"),
        action_labels=("risky", "safe"),
    )


@episodic_or_discounted
def random_mdp(
    n_states: int = 10,
    n_actions: int = 2,
    successors: int | None = None,
    *,
    seed: int = 0,
    horizon: int | None = None,
    gamma: float | None = None,
) -> MDP:
    """A random model, fixed by its seed. The start is state 0.

    Each pair gets a uniformly drawn set of successors, a uniformly drawn distribution over them, and
    a reward uniform on [0, 1). Each set has exactly ``successors`` states: by default 3, or all of them
    if there are fewer.
    """
    n_states, n_actions = whole("n_states", n_states, 1), whole("n_actions", n_actions, 1)
    successors = min(3, n_states) if successors is None else whole("successors", successors, 1, n_states)
    n_pairs = n_states * n_actions
    check_size("states x actions", n_pairs, MAX_PAIRS)
    check_size("states x actions x successors", n_pairs * successors)
    rng = np.random.default_rng(whole("seed", seed))
    next_states = _subsets(rng, n_pairs, successors, n_states)
    probabilities = rng.dirichlet(np.ones(successors), size=n_pairs)
    offsets = np.arange(n_pairs + 1) * successors
    kernel = sparse.csr_array((probabilities.ravel(), next_states.ravel(), offsets), (n_pairs, n_states))
    return build(kernel, rng.random((n_states, n_actions)), horizon=horizon, gamma=gamma)


def _subsets(rng: np.random.Generator, count: int, size: int, population: int) -> np.ndarray:
    """``count`` uniformly drawn subsets of ``range(population)``, one to a row."""
    if size * size > population:
        return np.array([rng.choice(population, size, replace=False) for _ in range(count)])
    subsets = np.empty((count, size), dtype=np.int64)
    pending = np.arange(count)
    while pending.size:  # most draws have no repeat, so redraw the few that do
        subsets[pending] = np.sort(rng.integers(population, size=(pending.size, size)))
        pending = pending[(np.diff(subsets[pending]) == 0).any(axis=1)]
    return subsets
