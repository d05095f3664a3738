import csv

import pytest

from tests.sweeps.made_up_sweep import made_up


def test_csv_holds_names_and_numbers_exactly(tmp_path):
    name = 'é, "b"\nc'
    runs = made_up({name: [[2**60 + 1, None]]}, epsilons=[1 / 3], interval=[1, 2])
    runs.to_csv(path := tmp_path / "runs.csv")
    with path.open(newline="", encoding="utf-8") as file:
        done, failed = csv.DictReader(file)
    assert (done["agent"], int(done["mistakes"]), float(done["epsilon"])) == (name, 2**60 + 1, 1 / 3)
    assert (done["interval_low"], done["interval_high"], done["n_states"]) == ("1", "2", "3")
    assert (failed["mistakes"], failed["error"]) == ("", "it failed") and "history" not in done
    with pytest.raises(FileNotFoundError, match=r"no folder .*absent"):
        runs.to_csv(tmp_path / "absent" / "runs.csv")


@pytest.mark.parametrize("method", ["to_csv", "to_latex"])
def test_a_table_is_written_through_a_link(tmp_path, method):
    (link := tmp_path / "link").symlink_to(target := tmp_path / "table")
    text = getattr(made_up({"agent": [[1]]}, epsilons=[0.1]), method)(link)
    assert link.is_symlink() and target.read_bytes() == text.encode()


def test_latex_rounds_numbers_and_keeps_the_word_tuned():
    assert made_up({"tuned": [[1234567]]}, epsilons=[0.1]).to_latex(digits=2).splitlines() == [
        r"\begin{tabular}{lllrrrllll}",
        r"\hline",
        r"agent & model & epsilon & seed & mistakes & regret & tuned & covered & told & paid \\",
        r"\hline",
        r"tuned & model & 0.1 & $0$ & $1.2 \times 10^{6}$ & $120{,}000$ & yes & no "
        r"& rewards, successors & mean \\",
        r"\hline",
        r"\end{tabular}",
    ]


def test_latex_escapes_names_and_has_every_row():
    text = made_up({r"[a]_$&%#{\x}--^": [[1] * 30]}, epsilons=[0.1]).to_latex()
    assert text.count(r"{[}a]\_\$\&\%\#\{\textbackslash{}x\}-{}-\textasciicircum{} &") == 30
