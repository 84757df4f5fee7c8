import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.cli import COMMANDS, main
from benchmarks.files import from_cell, to_cell
from benchmarks.options import RunOptions


@pytest.mark.parametrize(("what", "one"), [("models", "char-linearsvc"), ("suites", "bengali")])
def test_list_gives_json_without_loading_numerical_libraries(what, one):
    script = (
        f"import sys; from benchmarks.cli import main; main(['list', '{what}', 'format=json']);"
        "assert not {'numpy', 'pandas'} & set(sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert one in [item["name"] for item in json.loads(printed)]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command, capsys):
    assert main([command, "--help"]) == 0
    assert capsys.readouterr().out.startswith(f"Usage: bullybench {command}")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["rnu"], "Did you mean 'run'"),
        (["run", "bengali"], "key=value"),
        (["run", "suite=a", "suite=b"], "twice"),
        (["run", "suite="], "needs a value"),
        (["list", "modles"], "Did you mean 'models'"),
    ],
)
def test_mistyped_commands_exit_with_2(words, message, capsys):
    assert main(words) == 2
    assert message in capsys.readouterr().err


def test_values_stay_as_typed():
    options = RunOptions.parse({"label": "01", "params.hf:org/v1.5.layers": "conv:1,max"})
    assert (options.label, options.params) == ("01", {"hf:org/v1.5": {"layers": "conv:1,max"}})


@given(st.text("=+-@' \t1a.", max_size=6))
def test_cells_never_start_a_formula_and_read_back_whole(text):
    assert from_cell(to_cell(text)) == text
    assert not to_cell(text).lstrip().startswith(("=", "@"))
