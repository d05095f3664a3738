"""A certificate from a log that some other behaviour collected."""

import os
import warnings
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pacrl import _validate
from pacrl.certificates import planner, refuting
from pacrl.certificates.diagnostic import diagnose
from pacrl.certificates.logs import Doubt, Log, read_log
from pacrl.certificates.needs import needs
from pacrl.certificates.planner import LOWER, UPPER
from pacrl.certificates.policies import read_policy
from pacrl.certificates.result import Certificate
from pacrl.certificates.sets import confidence_sets
from pacrl.certificates.setting import Rewards, Setting, declare
from pacrl.certificates.tally import Contradiction, Tally
from pacrl.mdp.labels import Policy

_LOOKS = 16  # the history halves the log this many times
# Episodes that stop for no stated reason pass without a warning only if they are this few, and if reading
# them as terminated would move the bounds by no more than this part of the width.
_FEW_STOPS, _SLIGHT = 0.05, 0.1


def certify(
    log: Any,
    *,
    states: int | Iterable[Hashable],
    actions: int | Iterable[Hashable],
    delta: float,
    horizon: int | None = None,
    gamma: float | None = None,
    policy: Policy | str | os.PathLike[str] | None = None,
    reward_range: tuple[float, float] = (0, 1),
    rewards: Rewards = "any",
    stationary: bool = True,
    deterministic: bool = False,
    terminates: bool = True,
    min_return: float | None = None,
    max_return: float | None = None,
    available: ArrayLike | None = None,
    columns: Mapping[str, str] | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Certificate:
    """Certify the best policy that a log supports, or the one given.

    Any behaviour may have chosen the actions, even one that learned as it went, provided that it used
    nothing unrecorded that bears on the outcome. Keep every episode, finished or not. You may certify
    again as the log grows, and for as many policies as you like, under the one ``delta``.

    A diagnostic warns if outcomes depend on the step, the previous transition or the part of the log. It
    does so for at most one valid log in twenty, if episodes are named in the order they were played.
    **Its silence proves nothing**: confounded and filtered logs pass it and give false certificates.

    Parameters
    ----------
    log
        A CSV file, a data frame, a mapping of columns, or a list or array of rows. The columns are episode,
        step, state, action, reward, next_state and, optionally, terminated. Steps count from 0 or from 1,
        and rows may come in any order. An episode that stops without terminating was cut short. If the
        log does not say which, and it matters, the certificate carries a warning.
    states, actions
        A count n, for the labels 0 to n - 1, or a list of labels. List all that are possible: those that
        the log happens to hold may be too few.
    policy
        A mapping from states to actions, one such for each step, a CSV file as :meth:`Certificate.to_csv`
        writes, or an array of indices ``[s]`` or ``[t, s]``. It may have been found from this log.
    delta, horizon, gamma, reward_range, rewards, stationary
        As for :func:`learn`. Choose them without looking at the log.
    deterministic, terminates, min_return, max_return, available
        Declarations, as for :func:`learn`. One that the log contradicts is refused.
    columns, decimal, encoding
        As for :func:`load`: your own headings, such as ``{"episode": "student"}``, and a file's decimal
        mark and encoding.

    Examples
    --------
    >>> import pacrl
    >>> log = [(n, 0, "ill", ("rest", "pill")[n % 2], n % 2, "ill") for n in range(2000)]
    >>> found = pacrl.certify(log, states=["ill"], actions=["rest", "pill"], horizon=1, delta=0.1)
    >>> found.action("ill", step=0), round(found.lower, 2), found.upper
    ('pill', 0.99, 1.0)
    """
    setting = declare(
        states,
        actions,
        delta=delta,
        horizon=horizon,
        gamma=gamma,
        reward_range=reward_range,
        rewards=rewards,
        stationary=stationary,
        deterministic=deterministic,
        terminates=terminates,
        min_return=min_return,
        max_return=max_return,
        available=available,
    )
    if decimal is not None:
        _validate.choice("decimal", decimal, ".,")
    name = Path(log).name if isinstance(log, str | os.PathLike) else "log"
    try:
        data, notes, doubt = read_log(log, setting, columns, decimal, encoding)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    if policy is not None:
        policy = read_policy(policy, setting, np.bincount(data.states, minlength=len(setting.states)) > 0)

    tally, history, total = Tally(setting), [], int(data.episodes[-1]) + 1
    policy_uppers = []
    for episodes in sorted({total >> halvings for halvings in range(_LOOKS)} - {0}):
        begin, end = np.searchsorted(data.episodes, [tally.episodes, episodes])
        _count(tally, Log(*(column[begin:end] for column in data)))
        entries = tally.entries()
        plan, sets = planner.plan(setting, entries), confidence_sets(setting, entries)
        lower = plan.lower if policy is None else planner.bound(setting, sets, LOWER, policy)
        history.append((episodes, lower.start, plan.optimum))
        if policy is not None or episodes == total:
            policy_uppers.append(min(planner.bound(setting, sets, UPPER, lower.policy).start, plan.optimum))
    try:
        refuting.check_clock(tally, entries)
    except Contradiction as error:
        raise ValueError(f"{name}: {error}") from None

    alarms = diagnose(setting, data)
    if doubt and _matters(doubt, data, setting, lower, plan.optimum):
        alarms.insert(0, doubt.warning())
    for note in notes + alarms:
        warnings.warn(f"{name}: {note}", stacklevel=2)
    return Certificate(
        lower.policy if setting.horizon else lower.policy[0],
        lower.start,
        plan.optimum,
        policy_uppers[-1],
        None,
        "log",
        np.array(history, float),
        needs(setting, entries, lower, plan.upper),
        tuple(alarms),
        _tally=tally,
        _policy_uppers=() if policy is None else tuple(policy_uppers),
    )


def _matters(doubt: Doubt, log: Log, setting: Setting, lower: planner.Bound, upper: float) -> bool:
    """Whether the doubtful episodes are many, or the bounds would have to be wider had they terminated."""
    if doubt.stops.sum() > _FEW_STOPS * (log.episodes[-1] + 1):
        return True
    tally = Tally(setting)
    try:
        _count(tally, log._replace(successors=np.where(doubt.stops, setting.ended, log.successors)))
    except Contradiction:  # the declarations rule that reading out
        return False
    entries = tally.entries()
    other_lower = planner.bound(setting, confidence_sets(setting, entries), LOWER, lower.policy).start
    other_upper = planner.plan(setting, entries).optimum
    return max(lower.start - other_lower, other_upper - upper) > _SLIGHT * (upper - lower.start)


def _count(tally: Tally, log: Log) -> None:
    def counted(*columns: np.ndarray) -> Counter[Any]:
        return Counter(zip(*(column.tolist() for column in columns), strict=True))

    for (state,), count in counted(log.states[log.steps == 0]).items():
        tally.add_start(state, count)
    for (row, successor, reward), count in counted(log.rows, log.successors, log.rewards).items():
        tally.add(row, successor, reward, count)
    last = log.steps == (step := int(log.steps.max()))
    for (row, ended), count in counted(log.rows[last], log.successors[last] == tally.setting.ended).items():
        tally.note_step(step, row, ended, count)
