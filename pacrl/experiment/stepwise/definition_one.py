"""Mistakes by Definition 1 of Dong et al.: steps at which the learner itself, future learning
included, is more than epsilon from optimal.

The learner's loss at a step is the expected discounted sum of the gaps of the actions still to come,
given the history and the action just chosen. We estimate it by forking the whole learner.
"""

import copy
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy  # loads a submodule on first use

from pacrl._terminal import unless_interrupted
from pacrl._validate import whole, within
from pacrl.agents.protocol import is_compiled
from pacrl.experiment.protocol import check_available
from pacrl.experiment.rewards import coin_seed
from pacrl.experiment.stepwise.dispatch import specialised
from pacrl.experiment.stepwise.engine import StepwiseEngine
from pacrl.experiment.stepwise.loops import play_forks
from pacrl.mdp.models import DiscountedMDP
from pacrl.mdp.planning import solve
from pacrl.mdp.sampling import make_stream

if TYPE_CHECKING:
    from pacrl.experiment.result import Result

__all__ = ["DefinitionOne", "LossEstimate", "learner_loss"]

_BIAS_SHARE = 0.01  # forks run until the rest of the future is worth at most this share of epsilon
_FIRST_FORKS = 256
_LEG = 2**16  # a longer future is played in legs of this many steps, so that Ctrl-C is heard
_BRIEF = 0.05  # seconds. Futures are played in batches of about this length, on which no result depends


@dataclass(frozen=True)
class DefinitionOne:
    """How hard to work at the future-value count. Pass it to :func:`pacrl.run` as ``measure``.

    A step whose action has a gap above epsilon is surely a mistake. Of the other steps a random sample
    is tested by forking, and the result's ``interval`` allows for the sampling, the forks' noise, their
    truncation and the tests that stayed undecided.

    Parameters
    ----------
    samples
        About how many steps to test each time their number doubles. The first ``2 * samples`` are all tested.
    forks
        The most futures to play from one step. Fewer are played when they settle the matter.
    risk
        The probability that the interval misses the true count.
    """

    samples: int = 200
    forks: int = 4096
    risk: float = 0.05

    def __post_init__(self) -> None:
        object.__setattr__(self, "samples", whole("samples", self.samples, minimum=1))
        object.__setattr__(self, "forks", whole("forks", self.forks, minimum=2, maximum=10**8))
        object.__setattr__(self, "risk", float(within("risk", self.risk, "(0, 1)")))


@dataclass(frozen=True)
class LossEstimate:
    """The learner's loss at one step: an estimate, and an interval that includes the truncation bias."""

    value: float
    low: float
    high: float


def learner_loss(result: "Result", forks: int = 10_000, risk: float = 0.05, seed: int = 0) -> LossEstimate:
    """The future-value loss at the step that follows a discounted run, by playing ``forks`` futures.

    The interval misses the loss with probability at most ``risk``. The result is left as it was.
    The futures pay rewards as the run did.
    """
    engine = getattr(result, "_engine", None)
    if not isinstance(engine, StepwiseEngine) or not isinstance(engine.mdp, DiscountedMDP):
        raise TypeError(f"result must come from a discounted run, got {getattr(result, 'mdp', result)!r}")
    if engine.measure == "average-reward":
        raise ValueError(
            "a learner's loss is discounted, but this run ignored gamma (measure='average-reward')"
        )
    effort = DefinitionOne(forks=forks, risk=risk)
    futures = Futures(engine, np.random.SeedSequence(whole("seed", seed), spawn_key=(1, 1)))
    return futures.estimate(engine, futures.play(engine, effort.forks), effort.risk)


class Futures:
    """Plays copies of a learner onwards, on random streams of its own."""

    def __init__(self, engine: StepwiseEngine, seed: np.random.SeedSequence) -> None:
        world_seed, agent_seed = seed.spawn(2)
        self.world = engine.world._replace(stream=make_stream(world_seed))
        self.coins = make_stream(coin_seed(world_seed))
        self.rng = np.random.default_rng(agent_seed)
        self._batch, gamma = 1, engine.world.gamma
        mdp = engine.mdp
        worst_policy = solve(DiscountedMDP(mdp.kernel, engine.cache.gaps, gamma, available=mdp.available))
        self.largest_loss = float(worst_policy.values.max())
        # A run that counts no mistakes has an infinite threshold, which says nothing of how far to look.
        threshold = float(engine.cache.thresholds.min())
        allowed = _BIAS_SHARE * (threshold if math.isfinite(threshold) else self.largest_loss / 100)
        needs_depth = gamma > 0 and self.largest_loss > allowed
        self.depth = math.ceil(math.log(allowed / self.largest_loss, gamma)) if needs_depth else 1

    def play(self, engine: StepwiseEngine, n_forks: int) -> np.ndarray:
        """The discounted sum of gaps in each of several futures."""
        sums, loop, done = np.zeros(n_forks), specialised(play_forks, engine.learner), 0
        while done < n_forks:
            began, batch = time.perf_counter(), sums[done : done + self._batch]
            self._play_batch(engine, loop, batch)
            done, seconds = done + len(batch), time.perf_counter() - began
            # One copy of a compiled learner serves many futures, since the loop can restore its arrays.
            if is_compiled(engine.learner) and self.depth <= _LEG:
                self._batch = max(1, min(4 * self._batch, 4096, int(len(batch) * _BRIEF / (seconds + 1e-9))))
        return sums

    def _play_batch(self, engine: StepwiseEngine, loop: Callable[..., Any], sums: np.ndarray) -> None:
        fork = copy.deepcopy(engine.learner, {id(engine.rng): self.rng})
        memory = _bytes_of(fork) if is_compiled(fork) else ()
        saved, tally, leg = tuple(array.copy() for array in memory), engine.tally, np.empty(len(sums))
        world, payout = self.world, engine.payout and engine.payout._replace(coins=self.coins)
        for played in range(0, self.depth, _LEG):
            steps = min(_LEG, self.depth - played)
            state, action = loop(fork, world, payout, engine.cache.gaps, tally, steps, memory, saved, leg)
            if not 0 <= action < engine.mdp.n_actions:
                raise ValueError(f"act returned an invalid action in a fork from step {engine.time}")
            check_available(engine.mdp, state, action, f"in a fork from step {engine.time}, act returned")
            sums += world.gamma**played * leg
            # The next leg goes on from here, so it restores nothing.
            saved, tally = memory, tally._replace(time=tally.time + steps, state=state, action=action)

    def estimate(self, engine: StepwiseEngine, sums: np.ndarray, risk: float) -> LossEstimate:
        """An empirical Bernstein interval. Only the gaps after the first are random."""
        gamma, n, log_term = self.world.gamma, len(sums), math.log(4 / risk)
        first_gap = float(engine.cache.gaps[engine.tally.state, engine.tally.action])
        mean, spread = float(sums.mean()), gamma * self.largest_loss
        radius = math.sqrt(2 * sums.var(ddof=1) * log_term / n) + 7 * spread * log_term / (3 * (n - 1))
        bias = gamma**self.depth * self.largest_loss
        return LossEstimate(
            mean, max(mean - radius, first_gap), min(mean + radius + bias, first_gap + spread)
        )


def _bytes_of(value: Any) -> tuple[np.ndarray, ...]:
    if isinstance(value, np.ndarray):
        return (value.ravel(order="K").view(np.uint8),)
    return tuple(array for item in value for array in _bytes_of(item)) if isinstance(value, tuple) else ()


@dataclass
class _Stratum:
    """Steps ``first`` to ``end`` among those with a small gap, each tested with the same chance."""

    first: int
    end: int
    chance: float
    tested: int = 0
    surely_wrong: int = 0
    probably_wrong: int = 0
    possibly_wrong: int = 0

    def add(self, loss: LossEstimate, threshold: float) -> None:
        """Count one tested step."""
        self.tested += 1
        self.surely_wrong += loss.low > threshold
        self.probably_wrong += loss.value > threshold
        self.possibly_wrong += loss.high > threshold


class DefinitionOneEngine(StepwiseEngine):
    """A stepwise run that pauses at randomly chosen steps to fork the learner."""

    def __init__(
        self,
        learner: Any,
        rng: np.random.Generator,
        mdp: DiscountedMDP,
        seed_sequence: np.random.SeedSequence,
        epsilon: float,
        effort: DefinitionOne,
        record: bool,
        rewards: str = "mean",
    ) -> None:
        super().__init__(learner, rng, mdp, seed_sequence, epsilon, "definition-1", record, rewards)
        fork_seed, sample_seed = seed_sequence.spawn(2)
        self._effort, self._futures = effort, Futures(self, fork_seed)
        self._chooser = np.random.default_rng(sample_seed)
        self._strata = [_Stratum(0, 2 * effort.samples, chance=1.0)]
        self._next_test = 0

    def advance(self, until: int, pause: int = 0) -> None:
        super().advance(until, pause=self._next_test)
        threshold = float(self.cache.thresholds[self.tally.state])
        small_gap = self.cache.gaps[self.tally.state, self.tally.action] <= threshold
        if until == 0:  # the runner asks for no steps before it begins, so that all is compiled
            self._compile_forks()
        elif self.time < until and small_gap and self._small_gap_steps == self._next_test:
            futures = self._futures
            streams = futures.world.stream.copy(), futures.coins.copy(), futures.rng.bit_generator.state
            if (loss := unless_interrupted(lambda: self._loss_of_this_step(threshold))) is None:
                futures.world.stream[:], futures.coins[:], futures.rng.bit_generator.state = streams
                return  # a resumed run plays the same futures again
            self._strata[-1].add(loss, threshold)
            self._choose_next_test()
            super().advance(self.time + 1)  # so that every tested step has been played

    @property
    def mistakes(self) -> int:
        estimate = sum(size * s.probably_wrong / s.tested for s, size in self._sizes() if s.tested)
        return self.tally.mistakes + round(estimate)

    def interval(self) -> tuple[int, int]:
        """Bounds on the count. Half the risk goes to the forks, and half to the sampling of steps."""
        low = high = float(self.tally.mistakes)
        sizes = self._sizes()
        for stratum, size in sizes:
            risk, tested = self._effort.risk / (4 * len(sizes)), stratum.tested
            low += _fewest(stratum.surely_wrong, tested, size, risk)
            high += size - _fewest(tested - stratum.possibly_wrong, tested, size, risk)
        return math.floor(low), math.ceil(high)

    @property
    def _small_gap_steps(self) -> int:
        return self.time - self.tally.mistakes

    def _sizes(self) -> list[tuple[_Stratum, int]]:
        played = self._small_gap_steps
        return [(s, min(s.end, played) - s.first) for s in self._strata if s.first < played]

    def _compile_forks(self) -> None:
        """Compile before the run begins, on a copy, so that no stream is touched."""
        futures = copy.deepcopy(self._futures)
        futures.depth = 1
        futures.play(self, 1)

    def _loss_of_this_step(self, threshold: float) -> LossEstimate:
        number = 1 + sum(stratum.tested for stratum in self._strata)
        looks = [self._effort.forks]
        while looks[0] // 4 >= _FIRST_FORKS:
            looks.insert(0, looks[0] // 4)
        risk = self._effort.risk / (2 * number * (number + 1) * len(looks))  # these sum to half the risk
        sums = np.empty(0)
        for n_forks in looks:
            sums = np.append(sums, self._futures.play(self, n_forks - len(sums)))
            loss = self._futures.estimate(self, sums, risk)
            if not loss.low <= threshold < loss.high:
                break
        return loss

    def _choose_next_test(self) -> None:
        stratum = self._strata[-1]
        self._next_test += int(self._chooser.geometric(stratum.chance))
        while self._next_test >= stratum.end:
            stratum = _Stratum(stratum.end, 2 * stratum.end, stratum.chance / 2)
            self._strata.append(stratum)
            self._next_test = stratum.first - 1 + int(self._chooser.geometric(stratum.chance))


def _fewest(hits: int, tested: int, size: int, risk: float) -> float:
    """A lower bound on the hits among ``size`` items. Chernoff's bound also holds without replacement."""
    if hits == 0 or tested == size:
        return hits
    seen = hits / tested

    def surprise(share: float) -> float:
        divergence = scipy.special.rel_entr(seen, share) + scipy.special.rel_entr(1 - seen, 1 - share)
        return tested * divergence + math.log(risk)

    return max(hits, size * scipy.optimize.brentq(surprise, 1e-300, seen))
