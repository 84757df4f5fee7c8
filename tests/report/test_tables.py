import pytest

from benchmarks.cli import main
from tests.report.boards import make_board


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    make_board(folder / "s", {"good": 3, "[a]|b_c&<d>\\%\n~": 0.5})
    return f"out={folder}"


def test_markdown_escapes_names_and_marks_the_best(out, capsys):
    assert main(["report", "suite=s", "format=markdown", out]) == 0
    text = capsys.readouterr().out
    assert "| **good†** |" in text
    assert r"| \[a\]\|b\_c\&\<d\>\\% \~ |" in text
    assert "Note: 9 of 10 rows." in text


def test_latex_escapes_names_and_keeps_its_columns(out, capsys):
    assert main(["report", "suite=s", "format=latex", out]) == 0
    text = capsys.readouterr().out
    rows = [line for line in text.splitlines() if line.endswith(r"\\")]
    assert [row.count(" & ") for row in rows] == [8, 8, 8]
    assert rows[2].startswith(
        r"{[}a{]}\textbar{}b\_c\&\textless{}d\textgreater{}\textbackslash{}\%"
    )
    assert text.isascii()


def test_models_limits_a_table(out, capsys):
    assert main(["report", "suite=s", "format=markdown", "models=good", out]) == 0
    assert "b\\_c" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("suite=ss", "Did you mean 's'"),
        ("format=latex", "Give either"),
        ("suite=s format=latex explain=terms", "explain= has no effect"),
        ("suite=s format=latex models=god", "Did you mean 'good'"),
        ("suite=s seeds=3", "seeds= goes with explain="),
        ("suite=s from=site", "from= goes with explain="),
        ("suite=s explain=terms", "models=A,B"),
    ],
)
def test_bad_requests_exit_with_2(out, capsys, words, message):
    assert main(["report", *words.split(), out]) == 2
    assert message in capsys.readouterr().err
