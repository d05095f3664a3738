"""A reader's names show as they were typed, in each medium."""

import html
import io
import re

import pytest
from markdown_it import MarkdownIt
from matplotlib.cbook import is_math_text
from matplotlib.figure import Figure
from mdit_py_plugins.dollarmath import dollarmath_plugin

import pacrl
from pacrl.display import table
from tests.sweeps.made_up_sweep import made_up

NAMES = ["<b>x</b>", "$x_{$", "_mine", "a|b", "*a*", "_a_", r"a\|b\$", "`a` [b](c) &amp; ~~d~~", "{ref}`a`"]
RIVER = pacrl.gallery.river_swim(3, gamma=0.6)
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(dollarmath_plugin)


def elements(shown, tags="td|th"):
    """What a browser shows in each such element. Any markup inside stays, and so spoils a comparison."""
    page = MARKDOWN.render(shown._repr_markdown_())
    found = re.findall(rf"<({tags})(?: [^>]*)?>(.*?)</\1>", page)
    inner = [re.sub(r"<span>(.)</span>", r"\1", text) for _, text in found]
    return [text + " (markup)" if "<" in text else html.unescape(text) for text in inner]


def drawn(texts):
    """What matplotlib shows for each of its texts."""
    strings = [text.get_text() for text in texts]
    return ["(formula)" if is_math_text(each) else each.replace(r"\$", "$") for each in strings]


def named_sweep(name):
    return pacrl.sweep(
        {name: pacrl.UCBQ(0.1, 0.1)}, {name: lambda **_: RIVER}, {name: [name, "b"]}, steps=5, seeds=1
    )


@pytest.mark.parametrize("name", NAMES)
def test_in_tables(name):
    runs = named_sweep(name)
    for shown in (runs, runs.summary()):  # one heading; two agents, two models and one value
        assert elements(shown).count(name) == repr(shown).count(name) == 6
    assert name in elements(made_up({"a": [[1]]}, epsilons=[0.1], error=name))
    bound = pacrl.Bound("S*H", "episodes", name=name, source=name)
    assert elements(bound, "strong") == [name] and f"source: {name}" in elements(bound, "li")


@pytest.mark.parametrize("name", NAMES[:7])
def test_in_figures(name):
    first, second, third = (figure := Figure(dpi=20)).subplots(3)
    named_sweep(name).plot(name, first)
    assert drawn(first.get_legend().get_texts()) == [name]
    assert [text.strip("\u200b") for text in drawn([first.xaxis.label, first.get_xticklabels()[0]])] == [
        name
    ] * 2
    both = [
        pacrl.Bound("1/epsilon", "steps", setting="discounted", name=name, explicit=e) for e in (True, False)
    ]
    made_up({name: [[1], [2], [3]]}).plot("epsilon", second, bounds=both)
    assert [text[: len(name)] for text in drawn(second.get_legend().get_texts())] == [name] * 3
    pacrl.run(type(name, (pacrl.UCBQ,), {})(0.1, 0.1), RIVER, steps=5).plot(third)
    assert drawn(third.get_legend().get_texts())[0].startswith(name)
    figure.savefig(io.BytesIO())


@pytest.mark.parametrize("name", NAMES[:3])
def test_in_the_plot_of_an_agents_returns(name):
    agent = type(name, (pacrl.EpsilonGreedyQ,), {})()
    found = pacrl.learn("FrozenLake-v1", agent=agent, horizon=2, delta=0.1, max_episodes=5)
    assert drawn(found.agent.plot(Figure().subplots()).get_legend().get_texts()) == [f"{name} (tuned)"]


def test_a_terminal_is_given_no_orders():
    assert r"\x1b[2Ja\rb" in repr(made_up({"\x1b[2Ja\rb": [[1]]}, epsilons=[0.1]))


def test_our_own_markup_still_renders():
    assert "<em>a</em>" in (page := MARKDOWN.render(table(["*a*"], [["$x_1$"]]).markdown)) and "math" in page
    assert 'class="math' in MARKDOWN.render(pacrl.bounds.ucb_q._repr_markdown_())
