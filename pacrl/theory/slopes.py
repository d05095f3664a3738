"""How fast measured counts grow: fits on logarithmic axes, with intervals that allow for shared seeds."""

import numpy as np

ROUNDING = 1e-9  # an exact power law must not seem to bend, or to pass its own power


def fit_slope(
    size: np.ndarray, y: np.ndarray, confidence: float, seeds: np.ndarray | None = None
) -> tuple[float, float, float]:
    """The least-squares slope of log ``y`` against log ``size``, and the ends of its interval.

    Runs that share a seed are not independent, so the error comes from leaving out one seed at a time (the
    jackknife). If each seed has a count at each size, that gives Student's interval for the seeds' own
    slopes. Without seeds to leave out, the error comes from the residuals, as for independent runs.
    """
    used = y > 0
    if (distinct := len(np.unique(size[used]))) < 3:
        raise ValueError(f"a slope needs positive counts at 3 or more values of x, got {distinct}")
    fit = _Fit([np.log(size[used])], np.log(y[used]))
    slope, own = fit.coefficient(), fit.of_each_seed(None if seeds is None else seeds[used])
    margin = fit.margin(confidence) if own is None else _margin_of_mean(own, confidence)
    return slope, slope - margin, slope + margin


def power_beside_logarithm(
    size: np.ndarray, y: np.ndarray, confidence: float, seeds: np.ndarray | None, upper: bool
) -> tuple[float, bool]:
    """In a fit of c x^p (ln x)^k: the limit for p that favours the bound, and whether k differs from 0."""
    used = y > 0
    size, log_y, seeds = size[used], np.log(y[used]), None if seeds is None else seeds[used]
    log_size = np.log(size * max(1, 2 / size.min()))  # from ln 2 up, so that it has a logarithm itself
    terms = [log_size, np.log(log_size)]
    fit, sign = _Fit(terms, log_y), 1 if upper else -1
    one_sided = 2 * confidence - 1
    own, straight = fit.of_each_seed(seeds), _Fit(terms[:1], log_y).of_each_seed(seeds)
    if own is None or straight is None:
        kindest = fit.coefficient() - sign * fit.margin(one_sided)
    else:
        # A seed whose curve bends away from the rate counts for no more than its straight slope.
        own = sign * np.minimum(sign * own, sign * straight)
        kindest = own.mean() - sign * _margin_of_mean(own, one_sided)
    logarithm = _Fit(terms[::-1], log_y)
    return kindest, abs(logarithm.coefficient()) > logarithm.margin(confidence) + ROUNDING


def end_slopes(size: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The log-log slopes between the two smallest sizes and between the two largest."""
    sizes = np.unique(size[y > 0])
    heights = [np.log(y[(size == at) & (y > 0)]).mean() for at in sizes]
    slopes = np.diff(heights) / np.diff(np.log(sizes))
    return slopes[0], slopes[-1]


class _Fit:
    """Least squares on some terms and a constant. It reports on the coefficient of the first term."""

    def __init__(self, terms: list[np.ndarray], y: np.ndarray) -> None:
        self._design, self._y = np.column_stack([*terms, np.ones(len(y))]), y

    def coefficient(self, runs: np.ndarray | slice = slice(None)) -> float:
        return float(np.linalg.pinv(self._design[runs])[0] @ self._y[runs])

    def margin(self, confidence: float) -> float:
        """Half the interval, if the runs are independent."""
        inverse, freedom = np.linalg.pinv(self._design), len(self._y) - self._design.shape[1]
        if freedom == 0:
            return np.inf
        residuals = self._y - self._design @ (inverse @ self._y)
        error = np.linalg.norm(inverse[0]) * np.linalg.norm(residuals) / np.sqrt(freedom)
        return _student(error, freedom, confidence)

    def of_each_seed(self, seeds: np.ndarray | None) -> np.ndarray | None:
        """The jackknife's pseudo-values, or None if leaving out some seed leaves too few sizes to fit."""
        others = [] if seeds is None else [seeds != seed for seed in np.unique(seeds)]
        if not others or any(
            len(np.unique(self._design[rest, 0])) < self._design.shape[1] for rest in others
        ):
            return None
        without = np.array([self.coefficient(rest) for rest in others])
        return len(others) * self.coefficient() - (len(others) - 1) * without


def _margin_of_mean(values: np.ndarray, confidence: float) -> float:
    return _student(values.std(ddof=1) / np.sqrt(len(values)), len(values) - 1, confidence)


def _student(error: float, freedom: int, confidence: float) -> float:
    from scipy import stats  # slow to import

    return float(error * stats.t.ppf((1 + confidence) / 2, freedom))
