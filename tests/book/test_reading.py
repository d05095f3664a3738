"""What readers do on the site, on a desktop and on a phone."""

import json
import re
import shlex
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from book._tools import browser, slider_checks
from pacrl import claims

CHAPTER = "book/foundations/optimism-with-noise.html"
expect.set_options(timeout=60_000)


@pytest.fixture(params=[browser.DESKTOP, browser.PHONE], ids=["desktop", "phone"])
def visit(request, address, page):
    """Opens one page, and afterwards fails the test if that page met a fault."""
    page.set_viewport_size(request.param)
    logs = []
    yield lambda path: logs.append(browser.visit(page, address, path))
    assert logs == [[]]


def test_a_solution_opens_by_its_title_and_leaves_the_hint_open(visit, page):
    visit(CHAPTER)
    hint, solution = page.locator("details.hint").first, page.locator("details.solution").first
    expect(solution.locator("p").last).to_be_hidden()
    hint.locator("summary").click()
    solution.get_by_text("Solution", exact=True).click()
    expect(hint.locator("p").first).to_be_visible()
    expect(solution.locator(":scope > section > p").last).to_be_visible()


@pytest.mark.parametrize(
    ("query", "title", "anchor"),
    [
        ("Lemma 3", "Dann and Brunskill, Lemma 3", "claim-db-lemma-3"),
        ("Dong's Lemma 2", "Dong, Wang, Chen and Wang, Lemma 2", "claim-dw-lemma-2"),
        ("theorem 5.3", "UCBVI", "noise-ucbvi"),
        ("w_min", "notation", "ch-progress"),
        ("knownness", "glossary", "term-knownness"),
    ],
)
def test_search_puts_the_statement_or_definition_first(visit, page, query, title, anchor):
    visit(f"search.html?q={query}")
    first = page.locator("#search-results li > a").first
    expect(first).to_contain_text(title)
    assert first.get_attribute("href").endswith(f"#{anchor}")


def test_search_excerpts_are_typeset_and_lead_to_their_sections(visit, page):
    visit("search.html?q=Bernstein")
    expect(page.locator(".search-summary")).to_contain_text("finished")
    page.wait_for_load_state("networkidle")
    expect(page.locator("#search-results .math:not(:has(mjx-container))")).to_have_count(0)
    assert page.locator("#search-results mjx-container").count() > 0
    links = page.locator("#search-results li > a").evaluate_all("links => links.map(a => a.href)")
    assert [link for link in links if "#" not in link] == []
    assert "api.html" not in links[0]


def test_print_has_whole_lines_dark_on_white_and_no_controls(visit, page):
    page.emulate_media(color_scheme="dark")
    visit("book/ucfh/confidence-sets.html")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    ink = page.locator(".bd-article section > p").first.evaluate("p => getComputedStyle(p).color")
    assert max(map(int, ink.strip("rgb()").split(","))) < 80
    code = page.locator(".bd-article pre:visible")
    assert set(code.evaluate_all("all => all.map(e => e.scrollWidth <= e.clientWidth + 1)")) == {True}
    expect(page.locator(".bd-article :is(button, [type=range], summary):visible")).to_have_count(0)
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_no_code_in_a_hint_is_clipped(visit, page):
    visit("book/foundations/exploration.html")
    browser.unfold(page)
    inside = "e => e.getBoundingClientRect().right <= e.closest('details').getBoundingClientRect().right + 1"
    assert set(page.locator("details.hint code").evaluate_all(f"all => all.map({inside})")) == {True}


def test_the_contents_drawer_closes_behind_a_link(address, page):
    page.set_viewport_size(browser.PHONE)
    browser.visit(page, address, CHAPTER)
    page.locator(".secondary-toggle").click()
    link = page.locator(".bd-sidebar-secondary a").nth(2)
    link.click()
    expect(link).not_to_be_in_viewport()


def test_the_explorer_takes_any_value_keeps_it_and_shows_its_command(visit, page):
    visit("book/reference/explorer.html")
    form = page.locator("form.pacrl-sliders").last
    for label, value in (("actions A", "4"), ("discount γ", "0.97")):
        form.get_by_label(f"Type the value: {label}").fill(value)
        page.keyboard.press("Enter")
    page.reload()
    expect(form.locator(".command")).to_contain_text("--actions 4 --gamma 0.97")
    command = [sys.executable, "-m", *shlex.split(form.locator(".command").inner_text()), "--json"]
    printed = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert slider_checks.agrees(form.locator("output").nth(3).inner_text(), printed["epsilon_1"])


def test_the_errata_open_with_a_linked_table_gravest_first(visit, page):
    visit("book/reference/errata.html")
    assert page.locator("#at-a-glance tbody a").count() == sum(bool(c.grade) for c in claims.ledger())
    first = page.locator("#at-a-glance tbody a").first
    expect(first).to_have_text("Theorem 1")
    first.click()
    expect(page.locator("#erratum-claim-db-theorem-1")).to_be_in_viewport()


def test_a_node_of_a_proof_graph_shows_all_that_it_rests_on(visit, page):
    def rests_on(id):
        return {id}.union(*map(rests_on, claims.get(id).depends_on))

    visit("book/reference/proof-graphs.html")
    graph = page.locator(".pacrl-graph").first
    node = graph.get_by_role("button", name="(db.theorem-1)")
    node.click()
    shown = {text.strip("()") for text in graph.locator("li:visible small").all_inner_texts()}
    assert shown == {id for id in rests_on("db.theorem-1") if id.startswith("db.")}
    assert graph.evaluate("e => e.scrollWidth <= e.clientWidth")
    expect(graph.locator("a:visible")).to_have_attribute("href", "ledger.html#claim-db-theorem-1")
    node.click()
    expect(graph.locator("li:visible")).to_have_count(len(claims.ledger("db")))


def test_the_api_page_has_whole_descriptions_and_examples_that_copy_as_code(visit, page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visit("book/reference/api.html")
    expect(page.locator("[id='pacrl.Result.measure'] + dd")).to_contain_text("Which count mistakes is: ")
    for field in ("time", "mistakes", "regret", "history", "policy", "agent", "mdp", "seed"):
        expect(page.locator(f"[id='pacrl.Result.{field}']")).to_be_attached()
    expect(page.locator("[id='pacrl.Bound.plot']")).to_contain_text("plot(x: ArrayLike, y: ArrayLike | None,")
    example = page.locator("[id='pacrl.run'] + dd .highlight").last
    example.hover()
    example.locator(".copybtn").click()
    names = {}
    exec(page.evaluate("navigator.clipboard.readText()"), names)
    assert names["result"].time == 1000


@pytest.mark.parametrize(
    "name",
    [
        "index",
        "ucfh/optimistic-planning",
        "ucfh/as-printed",
        "ucb-q/optimism",
        "ucb-q/delayed-q",
        "practice/certificate",
    ],
)
def test_a_player_steps_in_dark_mode(visit, page, name):
    page.emulate_media(color_scheme="dark")
    visit(f"book/{name}.html")
    player = page.locator(".pacrl-player").first
    frames = player.locator(".frame")
    expect(frames.first).to_be_visible()
    player.get_by_role("button", name="Next").click()
    expect(frames.nth(1)).to_be_visible()
    player.get_by_label("Frame", exact=True).press("End")
    expect(player.locator(".frame:visible")).to_have_text(frames.last.text_content())
    assert (
        min(map(int, frames.last.evaluate("e => getComputedStyle(e).color").strip("rgb()").split(","))) > 150
    )


def test_the_lock_can_be_opened(visit, page):
    visit("book/foundations/exploration.html")
    lock = page.locator("#play-lock")
    ways = [json.loads(each.get_attribute("data-choices")) for each in lock.locator(".frame").all()]
    routes, waiting = {0: []}, [0]
    for here in waiting:  # breadth first, to the frame that is hardest to reach
        for label, there in ways[here].items():
            if there not in routes:
                routes[there] = [*routes[here], label]
                waiting.append(there)
    for label in routes[waiting[-1]]:
        lock.get_by_role("button", name=label, exact=True).click()
    expect(lock.locator(".frame:visible")).to_contain_text(re.compile("open", re.I))
