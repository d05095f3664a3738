"""Checks on the agents' settings."""

from typing import Any, Literal, cast, get_args

from pacrl._validate import choice, whole, within

Ties = Literal["lowest", "highest"]
#: Whether a model-based agent is told the mean rewards, or learns them from what it is paid.
Rewards = Literal["known", "unknown"]

_SHARED = {
    "epsilon": (within, "(0, inf)"),
    "delta": (within, "(0, 1)"),
    "planned_episodes": (whole, 1, 2**62),
    "ties": (choice, get_args(Ties)),
    "rewards": (choice, get_args(Rewards)),
}


def check_settings(agent: Any, *shared: str, **intervals: str) -> None:
    """Check some settings that several agents share, and others against their intervals."""
    rules: dict[str, Any] = _SHARED | {name: (within, interval) for name, interval in intervals.items()}
    for name in (*intervals, *shared):
        check, *allowed = rules[name]
        check(name, getattr(agent, name), *allowed)


def told_if_rewards_known(*names: str) -> tuple[str, ...]:
    """An agent's member ``told``: these names if ``rewards="known"``, and otherwise none."""
    told = property(
        lambda agent: names if agent.rewards == "known" else (), doc="What its problem is to hold."
    )
    return cast(tuple[str, ...], told)  # type checkers know a property only as a decorator
