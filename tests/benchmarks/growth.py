"""How time and peak memory grow with the model and the run. Each case has a process to itself."""

import json
import sys

from tests.benchmarks.timing import fresh_process, timed

# The bonus is tuned down so that the policy keeps changing, which is what makes counting costly.
LEARNER = {"n_states": 100, "n_actions": 10, "steps": 10**7}
PLANNER = {"n_states": 1000, "n_actions": 10, "horizon": 50}


def learn(n_states, n_actions, steps, measure):
    import pacrl

    agent, mdp = pacrl.UCBQ(0.1, 0.1, c2=0.001), pacrl.gallery.random_mdp(n_states, n_actions, 10, gamma=0.9)
    begun = pacrl.run(agent, mdp, steps=100, measure=measure)
    copying, playing = (timed(pacrl.resume, begun, steps=n, progress=False)[0] for n in (0, steps))
    return (playing - copying) / steps


def plan(n_states, n_actions, horizon):
    import pacrl

    mdp = pacrl.gallery.random_mdp(n_states, n_actions, 10, horizon=horizon)
    return min(timed(pacrl.solve, mdp)[0] for _ in range(4))


def measured(work, **sizes):
    """A child inherits its parent's peak memory, so the parent must stay small and run no case itself."""
    run = fresh_process(sys.executable, "-m", __name__, work, json.dumps(sizes))
    return float(run.output), f"{run.megabytes:.0f} MB"


def rows():
    """Counting beside learning alone, early in a run, when nearly every policy is new."""
    for n_states in (1000, 10_000):
        sizes = LEARNER | {"n_states": n_states, "steps": 10**6}
        ratios = [
            measured("learn", **sizes, measure="greedy-policy")[0]
            / measured("learn", **sizes, measure="none")[0]
            for _ in range(9)
        ]
        work = f"Counting mistakes over the first 10^6 steps (S={n_states:,})"
        yield work, "learning only", ratios, "at most 5"


def tables():
    measured("learn", **LEARNER | {"steps": 1}, measure="none")  # compiling would count as memory
    lines = []
    for change in (
        {},
        {"n_states": 1000},
        {"n_states": 10_000, "steps": 10**6},
        {"n_actions": 100},
        {"steps": 10**8},
        {"steps": 10**9},
    ):
        sizes = LEARNER | change
        (alone, _), (counting, memory) = (
            measured("learn", **sizes, measure=m) for m in ("none", "greedy-policy")
        )
        lines.append(
            [
                *(f"{size:,}" for size in sizes.values()),
                f"{alone * 1e9:.0f} ns",
                f"{counting * 1e9:,.0f} ns",
                memory,
            ]
        )
    yield ["States", "Actions", "Steps", "A step, learning only", "Counting mistakes", "Peak memory"], lines

    measured("plan", **PLANNER)
    lines = []
    for change in ({}, {"n_states": 10_000}, {"n_actions": 100}, {"horizon": 500}):
        seconds, memory = measured("plan", **PLANNER | change)
        lines.append(
            [*(f"{size:,}" for size in (PLANNER | change).values()), f"{seconds * 1e3:.1f} ms", memory]
        )
    yield ["States", "Actions", "Horizon", "Planning", "Peak memory"], lines


if __name__ == "__main__":
    print({"learn": learn, "plan": plan}[sys.argv[1]](**json.loads(sys.argv[2])))
