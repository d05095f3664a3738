import csv
import io
import re
import tracemalloc
import unicodedata
import warnings

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings, strategies as st
from scipy import sparse

import pacrl
from pacrl.mdp.files import _csv_writing

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # a note that no test expects is a failure

HEADER = "state,action,next_state,probability,reward\n"
CLEAN = HEADER + (
    "home,rest,home,1,0.5\n"
    "home,go out,café,0.75,-1.25\n"
    "home,go out,home,0.25,2\n"
    "café,rest,café,1,1250.5\n"
    "café,go out,home,1,0\n"
)
EXPECTED = pacrl.DiscountedMDP(
    [[[1, 0], [0.25, 0.75]], [[0, 1], [1, 0]]],
    gamma=0.9,
    transition_rewards=[[[0.5, 0], [2, -1.25]], [[0, 1250.5], [0, 0]]],
    state_labels=["home", "café"],
    action_labels=["rest", "go out"],
)
SEMICOLONS = CLEAN.replace(",", ";")
EUROPEAN = SEMICOLONS.replace(".", ",")
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "model.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return pacrl.load(path, **({"gamma": 0.9} | options))

    return read


def each_row(change, text=CLEAN):
    return "".join(change(line.split(",")) + "\n" for line in text.splitlines())


SAME = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace("go out", '"go out"').replace(",", "  "),
    "markdown": "```\n"
    + each_row(lambda row: f"| {' | '.join(row)} |").replace("\n", "\n|---|:-:|\n", 1)
    + "```",
    "sep line": "sep=~\n" + CLEAN.replace(",", "~"),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": each_row(lambda row: ",".join(f'"{c.replace(".", ",")}"' for c in row)),
    "thousands commas": CLEAN.replace("1250.5", '"1,250.5"'),
    "thousands points": EUROPEAN.replace("1250,5", "1.250,5"),
    "thousands spaces": EUROPEAN.replace("1250,5", "1\u202f250,5"),
    "thousands apostrophes": SEMICOLONS.replace("1250.5", "1’250.5"),
    "fractions": CLEAN.replace("0.75", "3 / 4").replace("0.25", "¼").replace("-1.25", "-5/4"),
    "percentages": CLEAN.replace("0.75", "75%").replace("0.25", "25.0 %"),
    "per cent in header": CLEAN.replace("ty,", "ty (%),")
    .replace(",1,", ",100,")
    .replace(",0.75", ",75")
    .replace(",0.25", ",25"),
    "exponents": EUROPEAN.replace("0,75", "7,50E-01"),
    "unicode minus": CLEAN.replace("-", "−"),
    "brackets": CLEAN.replace("-1.25", "($1.25)"),
    "trailing minus": CLEAN.replace("-1.25", "1.25-"),
    "full-width digits": CLEAN.replace("0.75", "０．７５"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "decomposed accent": CLEAN.replace("café", unicodedata.normalize("NFD", "café"), 1),
    "padding": CLEAN.replace(",", "\u00a0 , "),
    "header spelling": CLEAN.replace(HEADER, " STATE ,Action,Next State,Prob.,Reward\n"),
    "textbook header": CLEAN.replace(HEADER, "s,a,s',p,r\n"),
    "column order": each_row(lambda row: ",".join(row[::-1])),
    "title": "Homework 3; state, action and reward\n\nExported,2024\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n  \n,,,,\n"),
    "blank columns": each_row(lambda row: f",{',,'.join(row)},"),
    "row numbers": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "comment": CLEAN + "# resting, mostly\n",
    "impossible row": CLEAN + "home,rest,café,0,99\n",
} | {name: CLEAN.encode(name) for name in UNICODE}


@pytest.mark.parametrize("name", SAME)
def test_files_as_people_save_them_give_the_clean_model(read, name):
    assert read(SAME[name]) == EXPECTED


NOTED = {
    "read as Windows-1252": CLEAN.encode("cp1252"),
    "ignored the column 'reward2'": each_row(lambda row: ",".join([*row, row[-1] + "2"])),
    "lines 2 and 7 give the same": CLEAN.replace("1,0.5", "0.25,2") + "home,rest,home,0.75,0\n",
}


@pytest.mark.parametrize("note", NOTED)
def test_an_interpretation_is_reported(read, note):
    with pytest.warns(UserWarning, match=note):
        assert read(NOTED[note]) == EXPECTED


REFUSED = [
    ("", "file is empty"),
    (HEADER, "no rows below the header on line 1"),
    (CLEAN.removeprefix(HEADER), "found no header"),
    (b"PK\x03\x04rest", "save the sheet as CSV"),
    (CLEAN.encode("utf-16")[:-1], "name its encoding="),
    (CLEAN.replace("next_state", "goal"), "line 1 has no column next_state"),
    (CLEAN.replace("reward", "reward,R"), "line 1: both 'reward' and 'R'"),
    (CLEAN.replace("reward", "reward,done"), "line 1: the column 'done'"),
    (CLEAN.replace("reward", "reward,time step"), "line 1: a column of steps .* takes no gamma"),
    ("x,rest,x,1,0\n" + CLEAN, "line 1 looks like data"),
    (CLEAN.replace("1250.5", "1,250.5"), "line 5 has the cell '250.5' under no column"),
    (each_row(lambda row: ",".join([*row, ""])).replace("1,0.5", "1,0,5"), "line 2 has the cell '5'"),
    (HEADER.replace("\n", ",note\n") + "a,x,b,1,2,\nb,x,a,1,0,5,\n", "line 3 and the lines above it differ"),
    (CLEAN.replace("café,rest", '"café,rest'), "line 5 has a quotation mark"),
    (CLEAN.replace("home,go out,home", ",go out,home"), "line 4: the state is blank"),
    (CLEAN + "# home,rest,home,1,9\n", "line 7 may be commented out"),
    (CLEAN + "#N/A," * 4 + "#N/A\n", "line 7: the probability '#N/A'"),
    ("start: park\n" + CLEAN, "line 1 seems to name a start"),
    (CLEAN + "Total,,,4,1251.75\n", "line 7: the action is blank"),
    (CLEAN.replace(",1250.5", ""), "line 5: the reward is blank"),
    (CLEAN.replace("0.75", "03-Apr"), "line 3: .* turned a fraction into a date"),
    (CLEAN.replace("0.75", "75"), "line 3: the probability '75' is outside .* % sign"),
    (CLEAN.replace("0.75", "-0.75"), "line 3: the probability '-0.75' is outside"),
    (CLEAN.replace("1250.5", "1e999"), "line 5: the reward '1e999' is outside"),
    (CLEAN.replace("0.25", "0.9"), "lines 3, 4: .* state 'home', action 'go out' sum to 1.65"),
    (CLEAN + "home,rest,home,1,0.5\n", "lines 2, 7: .* sum to 2"),
    (CLEAN.replace("home,1,0.5", "home,0,0.5"), "line 2: .* sum to 0, not 1; leave out"),
    (CLEAN.replace("out,home,1", "out,Home,1"), r"line 6: .*'Home' has no rows .*\(did you mean 'home'"),
    (CLEAN.replace("café,rest", "café,Rest"), r"'home' \(line 2\) has no row for action 'Rest' \(line 5\)"),
    *(
        (CLEAN.replace("1250.5", cell), f"line 5: the reward '{re.escape(cell)}' is not a number")
        for cell in [
            "NaN",
            "inf",
            "n/a",
            "#DIV/0!",
            "about 3",
            "1_000",
            "10²",
            "1½",
            "1 1/2",
            "1/0",
            "--1",
            "1 2",
            ".",
        ]
    ),
]


@pytest.mark.parametrize(("content", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_a_wrong_or_ambiguous_file_is_refused_by_line_and_cause(read, content, message):
    with pytest.raises(ValueError, match=f"^model.csv: .*{message}"):
        read(content)


@pytest.mark.parametrize(
    ("separator", "cell"), [(";", "1.234"), (";", "1,234"), ("\t", "1,234"), (",", '"1,234"')]
)
def test_three_digits_after_a_mark_need_evidence(read, separator, cell):
    text = (HEADER + "a,x,a,@,").replace(",", separator) + cell
    own, other = ".," if "." in cell else ",."
    with pytest.raises(ValueError, match="line 2: .*thousands separator"):
        read(text.replace("@", "1"))
    assert read(text.replace("@", "1"), decimal=own).rewards == 1.234
    assert read(text.replace("@", "1"), decimal=other).rewards == 1234
    assert read(text.replace("@", f'"1{own}000"')).rewards == 1.234
    with pytest.warns(UserWarning, match="as 1234"):
        assert read(text.replace("@", f'"1{other}0"')).rewards == 1234


def test_a_point_in_a_plain_comma_file_is_a_decimal_point(read):
    assert read(HEADER + "a,x,a,1,1.234").rewards == 1.234


def test_a_named_encoding_is_used(read):
    assert read(CLEAN.replace("café", "кафе").encode("cp1251"), encoding="cp1251").state_labels[1] == "кафе"


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_very_short_files_keep_their_labels(read, recwarn, encoding):
    warnings.simplefilter("always")
    labels = ["é", "½", "×", "Ü", "ÀÉÎÕÜ", "€", "§¶"]
    if encoding != "cp1252":
        labels += ["a", "✓", "Ã©", "кафе", "東京", "🙂", "שלום"]
    for label in labels:
        for separator, ending in [(",", ""), (";", "\r\n"), ("\t", "\n")]:
            text = f"s,a,s',p,r\n{label},{label},{label},1,16{ending}".replace(",", separator)
            recwarn.clear()
            assert read(text.encode(encoding)).state_labels == (label,)
            assert len(recwarn) == (encoding == "cp1252")


def spread(cells):
    return HEADER + "".join(
        f"{s},x,{t},{p},{int(s == 0)}\n" for s in range(len(cells)) for t, p in enumerate(cells)
    )


@pytest.mark.parametrize("cell", ["0.333", "0.33", "33%", "33.3%", "3.33e-1", "0.33333"])
def test_probabilities_typed_to_a_few_digits_are_accepted_with_a_note(read, cell):
    with pytest.warns(UserWarning, match=r"lines 2, 3, 4: .*within the digits typed.*\(3 in all"):
        mdp = read(spread([cell] * 3))
    np.testing.assert_allclose(pacrl.solve(mdp).values, [4, 3, 3])


@pytest.mark.parametrize(
    "cells", ["0.5 0.4", "0.3 0.3 0.3", "0.5 0.49", "0.330 0.330 0.330", "1/3 1/3 33/100"]
)
def test_a_sum_that_rounding_does_not_explain_is_refused(read, cells):
    with pytest.raises(ValueError, match="not 1"):
        read(spread(cells.split()))


def test_a_state_without_rows_is_terminal_only_when_named(read):
    text = HEADER + "in,stay,in,2/3,4\nin,stay,end,1/3,4\nin,quit,end,1,10\n"
    with pytest.raises(ValueError, match="line 3: .*pass terminal='end'"):
        read(text)
    mdp = read(text, terminal="end", gamma=0.99)
    np.testing.assert_allclose(pacrl.solve(mdp).values, [4 / (1 - 0.66), 0], atol=1e-9)
    assert read(text + "end,quit,end,1,0\n", gamma=0.99) == mdp
    with pytest.raises(ValueError, match="terminal names 'in'"):
        read(text, terminal=["end", "in"])
    with pytest.raises(ValueError, match="got 'End'"):
        read(text, terminal="End")


@pytest.mark.parametrize("setting", [{"gamma": 0.9}, {"gamma": None, "horizon": 10}])
def test_an_unavailable_action_is_never_chosen(read, setting):
    text = HEADER + "a,x,b,1,-1\nb,y,a,0.5,-1\nb,y,b,0.5,-1\nc,z,c,1,-1\n"
    with pytest.warns(UserWarning, match=r"6 in all"):
        solution = pacrl.solve(read(text, missing_actions="penalise", **setting))
    np.testing.assert_allclose(np.atleast_2d(solution.values)[0], -10)
    assert (solution.policy == [0, 1, 2]).all()


def test_labels_are_kept_as_typed(read):
    labels = ["007", "7", "7.0", "1e3", "NA", "nan", "TRUE", "1-2", "=SUM(A1)", "'tis", "#1", "-", "a", "A"]
    mdp = read(HEADER + "".join(f"{label},None,{label},1,1\n" for label in labels))
    assert (mdp.state_labels, mdp.action_labels) == (tuple(labels), ("None",))


def test_the_start_is_the_first_state_unless_one_is_named(read):
    numbered = HEADER + "2,x,1,1,0\n1,x,2,1,1\n"
    assert read(numbered, order="appearance").start.tolist() == [1, 0]
    assert read(numbered, start="1", order="appearance").start.tolist() == [0, 1]
    assert read(numbered, start=2, order="appearance").start.tolist() == [1, 0]
    assert read(CLEAN, start=1).start.tolist() == [0, 1]
    assert read(CLEAN, start=[0.5, 0.5]).start.tolist() == [0.5, 0.5]
    with pytest.raises(ValueError, match="start must be one of the states, got '0'"):
        read(numbered, start=0)
    with pytest.warns(UserWarning, match="took the start"):
        assert read("Start state:,café\n" + CLEAN).start.tolist() == [0, 1]


def test_start_probabilities_must_agree_and_sum_to_one(read):
    text = HEADER.replace("\n", ",start_probability\n") + "a,x,a,0.5,0,0.25\na,x,b,0.5,0,{}\nb,x,a,1,0,{}\n"
    assert read(text.format("1/4", "75%")).start.tolist() == [0.25, 0.75]
    with pytest.raises(ValueError, match="line 3: .* another start_probability"):
        read(text.format("0.5", "0.75"))
    with pytest.raises(ValueError, match="the start sum to 0.25"):
        read(text.format("", ""))


def labelled(labels, seed=0):
    rng, n = np.random.default_rng(seed), len(labels)
    return pacrl.DiscountedMDP(
        rng.dirichlet(np.ones(n), (n, n)),
        gamma=0.9,
        start=[0, n - 1, rng.dirichlet(np.ones(n))][seed % 3],
        transition_rewards=rng.normal(size=(n, n, n)) * 10.0 ** rng.integers(-20, 20),
        state_labels=labels,
        action_labels=labels[::-1],
    )


def test_written_labels_stay_text_in_a_spreadsheet(tmp_path):
    labels = [
        "007",
        "1e3",
        "NA",
        "TRUE",
        "1-2",
        "=SUM(A1)",
        "+1",
        "-1",
        "@x",
        "\t=1",
        "MAR1",
        "1/2",
        "5%",
        "9" * 17,
    ]
    pacrl.save(mdp := labelled(labels), path := tmp_path / "model.csv")
    rows = list(csv.reader(io.StringIO(path.read_text())))[1:]
    assert {cell for row in rows for cell in row[:3]} == {f"'{label}" for label in labels}
    assert pacrl.load(path, gamma=0.9) == mdp


def test_plain_models_are_written_plainly(tmp_path):
    pacrl.save(pacrl.DiscountedMDP([[[1]]], [-2], 0.5), path := tmp_path / "model.csv")
    assert path.read_bytes() == (HEADER + "0,0,0,1.0,-2.0\n").encode()
    pacrl.save(EXPECTED, path)
    assert path.read_bytes().startswith(b"\xef\xbb\xbfstate,")


AWKWARD = st.text(st.sampled_from([*"'\" ,;\t\r\n\0#=-01ae|\u0301\u00a0\ufeff\u2028"]), max_size=4)


@settings(derandomize=True, deadline=None, max_examples=200, suppress_health_check=list(HealthCheck))
@given(st.lists(AWKWARD | st.text(max_size=5), min_size=1, max_size=4, unique=True), st.integers(0, 99))
@example(["0", "1"], 0)  # the actions are then "1" and "0", which load notes unless it is given an order
def test_any_model_reads_back_unchanged(tmp_path, labels, seed):
    pacrl.save(mdp := labelled(labels, seed), tmp_path / "model.csv")
    assert pacrl.load(tmp_path / "model.csv", gamma=0.9, order="appearance") == mdp


def test_the_size_limit_holds_both_ways(read, tmp_path, monkeypatch):
    monkeypatch.setattr(_csv_writing, "MAX_BYTES", 100)
    with pytest.raises(ValueError, match="too large"):
        read(CLEAN)
    with pytest.raises(ValueError, match="would exceed"):
        pacrl.save(EXPECTED, tmp_path / "other.csv")


def test_too_many_pairs_are_refused_before_they_are_allocated(read):
    with pytest.raises(ValueError, match="states x actions is 25,000,000"):
        read(HEADER + "".join(f"{n},{n},{n},1,0\n" for n in range(5000)))


@pytest.mark.parametrize("suffix", [".csv", ".npz"])
def test_a_hundred_thousand_states_stay_sparse(tmp_path, suffix):
    n = 100_000
    ring = sparse.csr_array((np.ones(n), (np.arange(n), (np.arange(n) + 1) % n)))
    pacrl.save(pacrl.EpisodicMDP(ring, np.arange(n), 3), path := tmp_path / f"ring{suffix}")
    tracemalloc.start()
    try:
        mdp = pacrl.load(path, horizon=3)
        assert tracemalloc.get_traced_memory()[1] < 2000 * n
    finally:
        tracemalloc.stop()
    assert pacrl.solve(mdp).values[0, [0, 500, -1]].tolist() == [3, 1503, n]


def test_the_advice_lists_every_state_without_rows(tmp_path):
    (sheet := tmp_path / "two.csv").write_text("s,a,s',p,r\nx,go,won,0.5,1\nx,go,lost,0.5,0\n")
    with pytest.raises(ValueError, match="without rows are 'won', 'lost'"):
        pacrl.load(sheet, gamma=0.9, terminal="won")
