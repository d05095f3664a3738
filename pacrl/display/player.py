"""A figure that plays. Python draws every frame, so a page needs no kernel and no second algorithm."""

from __future__ import annotations

import base64
import io
import json
from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import TYPE_CHECKING, Any, TypeVar

from matplotlib.figure import Figure

from pacrl._validate import whole
from pacrl.display import _javascript

if TYPE_CHECKING:
    from pacrl.experiment.result import Result

Scene = TypeVar("Scene")

_MOST_FRAMES = 200
_DOTS_PER_INCH = 130
_STYLE = """<style>
.pacrl-player { max-width: 42rem; }
.pacrl-player .frames { display: grid; }
.pacrl-player .frame { grid-area: 1 / 1; visibility: hidden; }
.pacrl-player .frame.current { visibility: visible; }
.pacrl-player .frame img { width: 100%; }
.pacrl-player .frame p { margin: 0.4em 0; text-align: left; }
.pacrl-player [aria-live] { position: absolute; width: 1px; height: 1px; overflow: hidden; }
.pacrl-player .controls:not([hidden]) { display: flex; flex-wrap: wrap; gap: 0.4em; align-items: center; }
.pacrl-player button { min-width: 4em; min-height: 2.75em; padding: 0 0.6em; border: 1px solid #888;
  border-radius: 0.4em; background: #8882; color: inherit; font: inherit; touch-action: manipulation; }
.pacrl-player button[aria-disabled=true] { opacity: 0.4; }
.pacrl-player input { flex: 1; min-width: 6em; height: 2.75em; accent-color: #0072b2; }
@media print {
  .pacrl-player .controls, .pacrl-player .frame:not(.still) { display: none !important; }
  .pacrl-player .frame.still { visibility: visible; }
}
</style>"""


class Player:
    """One figure for each of some scenes, with buttons to step through them in a notebook or on a page.

    >>> import pacrl
    >>> river = pacrl.gallery.river_swim(3, horizon=4)
    >>> result = pacrl.run(pacrl.UCFH(0.1, 0.1, m=1e4), river, episodes=1000, probes=[10, 1000])
    >>> def draw(figure, probe):
    ...     figure.subplots().imshow(probe.policy)
    ...     return f"After {probe.time} episodes"
    >>> Player(result.probes, draw, "The policy, by step and state").captions
    ('After 10 episodes', 'After 1000 episodes')

    Parameters
    ----------
    scenes
        Up to 200 of anything, such as a run's ``probes``. The player opens at the first.
    draw
        Called as ``draw(figure, scene)`` with an empty matplotlib figure. Returns the scene's caption.
    description
        What the figures show, for a reader who cannot see them.
    choices
        Lets the reader choose the way. ``choices(scene)`` maps the label of each button that works in that
        scene to the scene that it leads to. By default the scenes play in order.
    still
        The index of the scene that stands for them all in print.
    size
        The width and height of a figure, in inches.
    """

    #: What ``draw`` returned for each scene.
    captions: tuple[str, ...]

    def __init__(
        self,
        scenes: Iterable[Scene],
        draw: Callable[[Figure, Scene], str],
        description: str,
        *,
        choices: Callable[[Scene], Mapping[str, Scene]] | None = None,
        still: int = -1,
        size: tuple[float, float] = (6.4, 3.8),
    ) -> None:
        listed = list(scenes)
        if not 1 <= len(listed) <= _MOST_FRAMES:
            raise ValueError(f"scenes must number from 1 to {_MOST_FRAMES}, got {len(listed)}")
        self._still = whole("still", still, minimum=-len(listed), maximum=len(listed) - 1) % len(listed)
        self._choices = [_indices(choices(scene), listed) for scene in listed] if choices else None
        self._description = description
        self._pictures, self.captions = zip(*(_frame(draw, scene, size) for scene in listed), strict=True)

    @classmethod
    def of(cls, result: Result, *, still: int = -1) -> Player:
        """A run on up to 20 states and 6 actions, with one frame for each of its ``probes``.

        A frame shows the policy on the model; of an episode, it shows the first step. For UCFH it shows
        instead where the policy goes in the model that the learner imagines and in the true one, above the
        intervals. An orange arrow is an imagined move by a pair that has no estimate yet. Each caption gives
        the policy's exact value, and says so if the agent is tuned. ``still`` is the frame to print.
        """
        from pacrl.display.playback import drawing_of  # imports numba

        draw, description, size = drawing_of(result)
        return Player(result.probes, draw, description, still=still, size=size)

    def __repr__(self) -> str:
        return "\n".join([f"<Player of {len(self.captions)} frames>", *self.captions])

    def _repr_png_(self) -> bytes:
        return self._pictures[self._still]

    def _repr_html_(self) -> str:
        frames = "\n".join(map(self._frame_html, range(len(self.captions))))
        return (
            f'<div class="pacrl-player tex2jax_ignore mathjax_ignore" role="group" '
            f'aria-label="{escape(self._description)}">{_STYLE}\n'
            f'<div class="frames">\n{frames}\n</div><span aria-live="polite"></span>\n'
            f'<div class="controls" hidden>{self._controls_html()}</div>\n'
            f"{_javascript.when_shown(_javascript.source('player'))}</div>"
        )

    def _frame_html(self, index: int) -> str:
        kind = "frame current still" if index == self._still else "frame"
        choices = f' data-choices="{escape(json.dumps(self._choices[index]))}"' if self._choices else ""
        picture = base64.b64encode(self._pictures[index]).decode()
        return (
            f'<div class="{kind}"{choices}><img alt="{escape(self._description)}" '
            f'src="data:image/png;base64,{picture}"><p>{escape(self.captions[index])}</p></div>'
        )

    def _controls_html(self) -> str:
        if self._choices is None:
            last = len(self.captions) - 1
            time = f'<input type="range" name="time" aria-label="Frame" min="0" max="{last}" value="0">'
            return "".join(_button(name, name.title()) for name in ("back", "play", "next")) + time
        labels = dict.fromkeys(label for choices in self._choices for label in choices)
        buttons = "".join(_button("choice", label) for label in labels)
        return buttons + _button("restart", "Start again") + '<output name="presses"></output>'


def _button(name: str, label: str) -> str:
    return f'<button type="button" name="{name}">{escape(label)}</button>'


def _indices(choices: Mapping[str, Scene], scenes: list[Scene]) -> dict[str, int]:
    if unknown := [scene for scene in choices.values() if scene not in scenes]:
        raise ValueError(f"choices must lead to one of the scenes, got {unknown[0]!r}")
    return {str(label): scenes.index(scene) for label, scene in choices.items()}


def _frame(draw: Callable[..., str], scene: Any, size: tuple[float, float]) -> tuple[bytes, str]:
    figure, picture = Figure(size, layout="constrained"), io.BytesIO()
    if not isinstance(caption := draw(figure, scene), str):
        raise TypeError(f"draw must return the scene's caption as text, got {caption!r}")
    figure.savefig(picture, format="png", dpi=_DOTS_PER_INCH, facecolor="white")
    return picture.getvalue(), caption
