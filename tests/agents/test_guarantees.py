"""Every agent in every setting: what it is told, whether a theorem covers it, and whether it is tuned."""

import dataclasses

import numpy as np
import pytest

import pacrl
from pacrl.agents.protocol import Problem
from pacrl.experiment.setup import problem_posed
from pacrl.theory.ucfh_bounds import mistake_bound

RIVER = pacrl.gallery.river_swim(3, horizon=4)
MOVES, PAYS = RIVER.transitions, RIVER.rewards[0] / 2
LACKING = np.array([[True, True], [False, True], [True, True]])
#: Each setting's model, and the rewards that the run pays.
EPISODIC = {
    "plain": (pacrl.EpisodicMDP(MOVES, PAYS, 4), "mean"),
    "coins": (pacrl.EpisodicMDP(MOVES, PAYS, 4), "bernoulli"),
    "sampled": (pacrl.EpisodicMDP(MOVES, transition_rewards=MOVES / 2, horizon=4), "sampled"),
    "fading": (pacrl.EpisodicMDP(MOVES, np.stack([PAYS / t for t in (1, 2, 3, 4)]), 4), "bernoulli"),
    "changing": (pacrl.EpisodicMDP(np.stack([MOVES, MOVES[:, ::-1]] * 2), PAYS, 4), "bernoulli"),
    "lacking": (pacrl.EpisodicMDP(MOVES, PAYS, 4, available=LACKING), "mean"),
}
CONTINUING = {
    "plain": (pacrl.DiscountedMDP(MOVES, PAYS, 0.9), "mean"),
    "coins": (pacrl.DiscountedMDP(MOVES, PAYS, 0.9), "bernoulli"),
    "sampled": (pacrl.DiscountedMDP(MOVES, transition_rewards=MOVES / 2, gamma=0.9), "sampled"),
    "lacking": (pacrl.DiscountedMDP(MOVES, PAYS, 0.9, available=LACKING), "mean"),
}
SETTINGS = {"episodic": [*EPISODIC.items()], "continuing": [*CONTINUING.items()]}
SETTINGS["both"] = SETTINGS["episodic"] + SETTINGS["continuing"]

NOTHING, REWARDS, BOTH = (), ("rewards",), ("rewards", "successors")
NEVER, FIXED_REWARDS, EVERY_ACTION = set(), {"plain"}, set(EPISODIC) - {"lacking"}
#: An agent, its problems, what it is told, the settings in which it is covered, and whether it is tuned.
TABLE = [
    (pacrl.UCFH(0.1, 0.1), "episodic", BOTH, EVERY_ACTION, False),
    (pacrl.UCFH(0.1, 0.1, successors="all", m="sharp"), "episodic", REWARDS, EVERY_ACTION, False),
    (pacrl.UCFH(0.1, 0.1, rewards="unknown"), "episodic", ("successors",), EVERY_ACTION, False),
    (pacrl.UCFH(0.1, 0.1, successors="all", rewards="unknown"), "episodic", NOTHING, EVERY_ACTION, False),
    (pacrl.UCFH(0.1, 0.1, m=100, rewards="unknown"), "episodic", ("successors",), NEVER, True),
    (pacrl.UCFH(0.1, 0.1, m=1e12), "episodic", BOTH, EVERY_ACTION, True),
    (pacrl.UCFH(0.1, 0.1, confidence="printed"), "episodic", BOTH, NEVER, False),
    (pacrl.UCFH(1e-9, 0.1, schedule="checkpoint"), "episodic", BOTH, EVERY_ACTION, False),
    (pacrl.UCFH(1e-9, 0.1, rewards="unknown"), "episodic", ("successors",), NEVER, False),
    (pacrl.UCBQ(0.1, 0.1), "continuing", NOTHING, FIXED_REWARDS, False),
    (pacrl.UCBQ(0.1, 0.1, c2="sharp"), "continuing", NOTHING, FIXED_REWARDS, False),
    (pacrl.UCBQ(0.1, 0.1, c2=0.5), "continuing", NOTHING, NEVER, True),
    (pacrl.DelayedQ(0.1, 0.1), "continuing", NOTHING, EVERY_ACTION, False),
    (pacrl.DelayedQ(0.1, 0.1, flags="2006", divisor=9), "continuing", NOTHING, FIXED_REWARDS, False),
    (pacrl.DelayedQ(0.1, 0.1, divisor=2), "continuing", NOTHING, NEVER, True),
    (pacrl.DelayedQ(0.1, 0.1, m=100), "continuing", NOTHING, NEVER, True),
    (pacrl.UCRL2(), "continuing", NOTHING, EVERY_ACTION, False),
    (pacrl.UCRL2(rewards="known"), "continuing", REWARDS, NEVER, False),
    (pacrl.UCRL2(0.1), "continuing", NOTHING, NEVER, True),
    (pacrl.UBEV(), "episodic", NOTHING, NEVER, False),
    (pacrl.UBEV(0.3, rewards="known"), "episodic", REWARDS, NEVER, True),
    (pacrl.UCBVI(), "episodic", BOTH, NEVER, False),
    (pacrl.UCBVI(0.01), "episodic", BOTH, NEVER, True),
    (pacrl.UCBVI(rewards="unknown", reward_bonus_scale=0.1), "episodic", NOTHING, NEVER, True),
    (pacrl.UCBVIBernstein(), "episodic", REWARDS, NEVER, False),
    (pacrl.UCBVIBernstein(0.01, rewards="unknown"), "episodic", NOTHING, NEVER, True),
    (pacrl.UCBHoeffdingQ(), "episodic", NOTHING, NEVER, True),
    (pacrl.UCBBernsteinQ(), "episodic", NOTHING, NEVER, True),
    (pacrl.PosteriorSampling(), "episodic", REWARDS, NEVER, True),
    (pacrl.PosteriorSampling(rewards="unknown"), "episodic", NOTHING, NEVER, True),
    (pacrl.RMax(), "both", BOTH, NEVER, True),
    (pacrl.RMax(rewards="unknown"), "both", NOTHING, NEVER, True),
    (pacrl.MoRmax(0.1, 0.1), "both", NOTHING, NEVER, False),
    (pacrl.MoRmax(0.1, 0.1, m=100, rewards="known"), "both", REWARDS, NEVER, True),
    (pacrl.EpsilonGreedyQ(), "both", NOTHING, NEVER, True),
]


def test_the_table_has_every_agent():
    assert {type(agent).__name__ for agent, *_ in TABLE} == set(pacrl.agents.NAMES.values())


@pytest.mark.parametrize("agent, kind, told, covered, tuned", TABLE, ids=[type(r[0]).__name__ for r in TABLE])
def test_what_is_told_covered_and_tuned(agent, kind, told, covered, tuned):
    for name, (mdp, rewards) in SETTINGS[kind]:
        problem = problem_posed(agent, mdp, rewards)
        guarantee = agent.guarantee(problem)
        assert (problem.told, guarantee.covered, guarantee.tuned) == (told, name in covered, tuned), name
        agent.start(problem, np.random.default_rng(0))  # it needs no more than it asked for


@pytest.mark.parametrize("name", ["plain", "fading", "changing"])
@pytest.mark.parametrize("schedule", ["printed", "checkpoint"])
def test_ucfh_quotes_the_bound_of_its_setting(name, schedule):
    """Chapter 11: S H states if transitions change, and 9 + 8 ln(H)/L times as many if only rewards do."""
    agent = pacrl.UCFH(0.1, 0.1, successors="all", rewards="unknown", schedule=schedule)
    sizes = dict(n_states=12 if name == "changing" else 3, n_actions=2, horizon=4, successors=3)
    bound = mistake_bound(**sizes, epsilon=0.1, delta=0.1, schedule=schedule)
    if name == "fading":
        bound *= 9 + 8 * np.log(4) / np.log(12 * 3 * 2 * 3 * np.log2(4 * 3**2 * 4**2 / 0.1) / 0.1)
    reason = agent.guarantee(problem_posed(agent, *EPISODIC[name])).reason
    quoted = reason.split("at most ")[1].split()[0]
    assert int(quoted.replace(",", "")) == pytest.approx(bound, rel=1e-9)


@pytest.mark.parametrize(
    "agent", [pacrl.UCFH(0.1, 0.1), pacrl.UCBQ(0.1, 0.1), pacrl.DelayedQ(0.1, 0.1), pacrl.UCRL2()]
)
def test_a_variant_does_not_inherit_the_theorem(agent):
    class Renamed(type(agent)): ...

    class Variant(type(agent)):
        def start(self, problem, rng): ...

    problem = Problem.of((EPISODIC if isinstance(agent, pacrl.UCFH) else CONTINUING)["plain"][0])
    assert Renamed(**dataclasses.asdict(agent)).guarantee(problem).covered
    guarantee = Variant(**dataclasses.asdict(agent)).guarantee(problem)
    assert not guarantee.covered and "not this variant" in guarantee.reason


@pytest.mark.parametrize("agent", [pacrl.DelayedQ(0.1, 0.1), pacrl.UCRL2()])
def test_a_problem_that_no_run_would_pose_is_not_covered(agent):
    problems = [
        Problem(3, 2, 4, None),
        Problem(3, 2, None, 0.9, rewards=PAYS + 1),
        Problem(3, 2, None, 0.9, stationary=False),
    ]
    assert not any(agent.guarantee(problem).covered for problem in problems)
