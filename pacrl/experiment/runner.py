"""Running an agent on a model: checking the request, choosing an engine, and driving it."""

import copy
import dataclasses
import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from pacrl import _source
from pacrl._terminal import deferred_interrupt, progress_bar
from pacrl.agents.protocol import Agent, settings_of
from pacrl.experiment.checkpoints import storing
from pacrl.experiment.checkpoints.keeper import Keeper
from pacrl.experiment.checkpoints.storing import Progress
from pacrl.experiment.coverage import coverage
from pacrl.experiment.protocol import Engine
from pacrl.experiment.request import EngineChoice, Measure, Span, read_request, read_span
from pacrl.experiment.result import History, Result, Snapshot
from pacrl.experiment.rewards import Rewards
from pacrl.experiment.setup import problem_posed
from pacrl.experiment.stepwise.definition_one import DefinitionOne
from pacrl.mdp.arrays import frozen
from pacrl.mdp.models import DiscountedMDP, EpisodicMDP

__all__ = ["Interrupted", "load_run", "resume", "run"]

_POINTS_PER_DECADE = 20


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run. ``result`` holds the work so far, and :func:`resume` goes on with it."""

    def __init__(self, result: Result) -> None:
        super().__init__(
            f"stopped after {result.time:,} {result.unit}; the work so far is this exception's .result "
            "(in a notebook or at the prompt, sys.last_value.result)"
        )
        self.result = result


def run(
    agent: Agent,
    mdp: EpisodicMDP | DiscountedMDP,
    *,
    episodes: int | float | None = None,
    steps: int | float | None = None,
    seed: int = 0,
    engine: EngineChoice = "auto",
    measure: Measure | DefinitionOne = "greedy-policy",
    epsilon: float | None = None,
    thresholds: Iterable[float] = (),
    rewards: Rewards = "mean",
    probes: Iterable[int | float] = (),
    record: bool = False,
    stop_when: Callable[[Snapshot], object] | None = None,
    progress: bool | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
) -> Result:
    """Run an agent on a model and count its mistakes.

    Parameters
    ----------
    agent, mdp
        The model's mean rewards must lie in [0, 1].
    episodes, steps
        The length of the run: episodes if the model is episodic, steps if it is discounted.
    seed
        Fixes the whole run: the model's randomness, the agent's and the measure's.
    engine
        ``"stepwise"`` plays every transition. ``"skipping"``, for a :class:`PhasedLearner` such as UCFH's,
        samples whole phases with the same law. ``"auto"`` takes the faster.
    measure
        What a mistake is. ``"greedy-policy"``: the current policy, frozen and evaluated exactly, loses
        more than epsilon. For discounted models also ``"action-gap"``: the action taken does; or
        ``"definition-1"`` (or a :class:`DefinitionOne`): the learner itself does, with its future
        learning. ``"none"`` counts nothing. Nor does ``"average-reward"``, which ignores the model's gamma
        and takes the regret against the best average reward.
    epsilon
        The loss above which a mistake is counted. The default is the agent's own epsilon or, if it
        has none, the least of ``thresholds``.
    thresholds
        Further losses at which to count, exactly, for :meth:`Result.mistakes_at`.
    rewards
        What the learner is paid. ``"mean"``: the pair's mean reward. ``"sampled"``: the transition's own
        reward, which must lie in [0, 1]. ``"bernoulli"``: 1 with the mean as its probability, and otherwise
        0. Mistakes and regret always come from the means.
    probes
        Times at which to keep a :class:`Snapshot`, with a copy of the learner.
    record
        Keep every transition, up to ten million.
    stop_when
        Ends the run if it returns true for a snapshot. It is asked at each probe and each time in the
        history, which has twenty times to a decade.
    progress
        Whether to show a bar. By default long runs show one in a terminal or a live notebook.
    checkpoint
        A file in which to keep the run: about once a minute, on Ctrl-C and at the end. If it exists, the
        run goes on from it. A file of a different run is refused, but the length may have grown.
        If pacrl was edited or upgraded since it played the stored part, there is a ``RuntimeWarning``.

    Raises
    ------
    Interrupted
        On Ctrl-C, with the work so far.

    Examples
    --------
    >>> import pacrl
    >>> river = pacrl.gallery.river_swim(6, horizon=10)
    >>> result = pacrl.run(pacrl.UCFH(0.1, 0.1), river, episodes=1000, seed=0)
    >>> result.time, result.unit, result.measure
    (1000, 'episodes', 'greedy-policy')
    """
    setup, span = read_request(
        agent,
        mdp,
        episodes=episodes,
        steps=steps,
        seed=seed,
        engine=engine,
        measure=measure,
        epsilon=epsilon,
        stop_when=stop_when,
        probes=probes,
        record=record,
        rewards=rewards,
        thresholds=thresholds,
    )
    keeper = None if checkpoint is None else Keeper(checkpoint, setup)
    if keeper and (stored := keeper.stored(span)):
        return _play(stored, _rest(span, stored), progress, keeper)
    return _play(Progress(setup, setup.new_engine()), span, progress, keeper)


def resume(
    result: Result,
    *,
    episodes: int | float | None = None,
    steps: int | float | None = None,
    probes: Iterable[int | float] = (),
    stop_when: Callable[[Snapshot], object] | None = None,
    progress: bool | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
) -> Result:
    """Go on with a run for more episodes or steps, leaving the given result as it is.

    Running n and then k gives the mistakes that n + k gives, and stepwise the very same transitions.
    ``probes`` count from the start of the whole run. The other arguments are those of :func:`run`.

    >>> import pacrl
    >>> agent, river = pacrl.UCFH(0.1, 0.1), pacrl.gallery.river_swim(6, horizon=10)
    >>> longer = pacrl.resume(pacrl.run(agent, river, episodes=400), episodes=600)
    >>> longer.mistakes == pacrl.run(agent, river, episodes=1000).mistakes
    True
    """
    if not isinstance(result, Result):
        raise TypeError(f"result must come from pacrl.run, got {result!r}")
    recording = result.transitions is not None
    span = read_span(result.mdp, result.time, episodes, steps, probes, stop_when, recording)
    earlier: Progress = result._progress
    keeper = None if checkpoint is None else Keeper(checkpoint, earlier.setup)
    if keeper and (stored := keeper.stored(span, earlier)):
        return _play(stored, _rest(span, stored), progress, keeper)
    engine = copy.deepcopy(earlier.engine, {id(result.mdp): result.mdp})
    fork = dataclasses.replace(earlier, engine=engine, history=[*earlier.history], probes=[*earlier.probes])
    return _play(fork, span, progress, keeper)


def load_run(path: str | os.PathLike[str], agent: Agent | None = None) -> Result:
    """Open a run from :meth:`Result.save` or from a ``checkpoint=``, to read it or to :func:`resume` it.

    The file holds the model, and the agent if that is one of pacrl's. An agent of your own must be
    passed again, with the same settings. Nothing in the file is imported or run.

    >>> import pacrl, tempfile
    >>> agent, river = pacrl.UCFH(0.1, 0.1), pacrl.gallery.river_swim(6, horizon=10)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pacrl.run(agent, river, episodes=400).save(f"{folder}/river.run")
    ...     pacrl.resume(pacrl.load_run(f"{folder}/river.run"), episodes=600).time
    1000
    """
    return _result(storing.load(Path(path).expanduser(), agent=agent))


def _rest(span: Span, stored: Progress) -> Span:
    """What is left of a span. If ``stop_when`` was asked where the stored run ends, it is asked again."""
    now, taken = stored.engine.time, {probe.time for probe in stored.probes}
    was_asked = now in span.probes or now in _history_times(now)
    return dataclasses.replace(span, probes=span.probes - taken, looks=frozenset([now] * was_asked))


def _play(run: Progress, span: Span, show_bar: bool | None, keeper: Keeper | None) -> Result:
    engine = run.engine
    if span.until > engine.limit:  # the request was checked only against the engine that counts furthest
        raise ValueError(
            f"{span.unit} must be at most {engine.limit:,} in all, the most that the {engine.name} "
            f"engine can count exactly here, got {span.until:,}"
        )
    engine.advance(engine.time)  # compile now, while Ctrl-C still acts at once
    regular = {time for time in _history_times(span.until) if time > engine.time}
    run.stopped_early = True  # what a checkpoint records until the run is over
    bar = progress_bar(span.until - engine.time, span.unit, show_bar)
    with bar, deferred_interrupt() as interrupt:
        for stop in sorted(regular | span.probes | span.looks | {span.until}):
            while engine.time < stop and not interrupt.is_set():
                if keeper:
                    keeper.save_if_due(run)
                before = engine.time
                engine.advance(stop)
                run.sources |= {_source.AT_IMPORT}
                bar.update(engine.time - before)
            if engine.time < stop:
                break
            if stop in regular:
                run.history.append(_totals(engine))
            if stop in span.probes:
                run.probes.append(_snapshot(run))
            if span.stop_when is not None and span.stop_when(_snapshot(run)):
                break
        run.stopped_early = engine.time < span.until
        if keeper:
            keeper.save(run)  # before the result looks at the learner, which an unbroken run would not do
    result = _result(run)
    if interrupt.is_set():
        raise Interrupted(result)
    return result


def _totals(engine: Engine) -> tuple[int, int, float]:
    return int(engine.time), int(engine.mistakes), float(engine.regret)


def _snapshot(run: Progress) -> Snapshot:
    learner = copy.deepcopy(run.engine.learner)
    return Snapshot(
        *_totals(run.engine),
        policy=frozen(learner.policy, np.int64),
        learner=learner,
        thresholds=run.setup.thresholds,
        _mistakes_by_threshold=run.engine.mistakes_by_threshold,
    )


def _result(run: Progress) -> Result:
    engine, setup, history = run.engine, run.setup, run.history
    problem = problem_posed(setup.agent, setup.mdp, setup.rewards)
    guarantee = coverage(setup.agent, problem, setup.mdp, setup.measure, setup.epsilon)
    rows = history if history and history[-1][0] == engine.time else [*history, _totals(engine)]
    columns = (frozen(np.array(column)) for column in zip(*rows, strict=True))
    return Result(
        **vars(_snapshot(run)),
        measure=setup.measure,
        epsilon=setup.epsilon,
        interval=engine.interval(),
        last_mistake=None if setup.epsilon is None else engine.last_mistake,
        history=History(*columns),
        probes=tuple(run.probes),
        phases=engine.phases(),
        transitions=engine.transitions(),
        stopped_early=run.stopped_early,
        agent=setup.agent,
        settings=settings_of(setup.agent),
        covered=guarantee.covered,
        coverage=guarantee.reason,
        tuned=guarantee.tuned,
        mdp=setup.mdp,
        seed=setup.seed,
        engine=engine.name,
        _engine=engine,
        rewards=setup.rewards,
        told=problem.told,
        _progress=run,
    )


def _history_times(until: int) -> Iterator[int]:
    """The same times for every run, so that histories line up and a resumed run keeps its own."""
    decade = [round(1000 * 10 ** (point / _POINTS_PER_DECADE)) for point in range(_POINTS_PER_DECADE)]
    times = (digits * 10**power // 1000 for power in itertools.count() for digits in decade)
    return itertools.takewhile(lambda time: time <= until, times)
