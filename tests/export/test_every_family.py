import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest

import benchmarks
from tests.export.helpers import command, scored_test_rows

ELSEWHERE = """
import json, sys, benchmarks
texts = json.load(sys.stdin)
with benchmarks.load("moved") as model:
    # Each member's own answer too, without starting its framework once more.
    members = [part.probabilities for part in model.outputs(texts)[:-1]]
    print(json.dumps([said.tolist() for said in (*members, model.predict_proba(texts))]))
assert not {"torch", "tensorflow", "keras"} & set(sys.modules)
"""
# Python runs this at the start of every process that has it on its path, workers included.
NO_NETWORK = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(9))
"""


def test_a_mixed_stack_repeats_the_leaderboard_with_all_else_gone(tmp_path, monkeypatch):
    if not all(map(find_spec, ("tensorflow", "gensim", "transformers"))):
        pytest.skip("needs the rnn and transformer extras")
    from tests.families.transformer import tiny

    # The export's own trial would start both frameworks once more, for less than is tried here.
    monkeypatch.setattr("benchmarks.export.exporter._try_out", lambda *_: None)
    work, out = tmp_path / "work", tmp_path / "work" / "out"
    encoder = f"hf:{tiny.build('bert', work / 'tiny')}"
    members = ["char-linearsvc", "cbow-cnn", encoder]
    stack = f"stack-mlp:{'+'.join(members)}"
    brief = {f"params.{encoder}.min_steps": 0, f"params.{encoder}.epochs": 1}
    brief |= {"params.cbow-cnn.min_steps": 0, "params.cbow-cnn.epochs": 1}
    options = {"suite": "demo", "task": "demo-english", "out": out, "device": "cpu"}
    assert command("export", **options, **brief, model=stack, to=work / "export") == 0
    expected = {name: scored_test_rows(out, name) for name in (*members, stack)}

    moved = (work / "export").rename(tmp_path / "moved")
    shutil.rmtree(work)
    for file in filter(lambda path: path.is_file(), moved.rglob("*")):
        for path in (tmp_path, sys.prefix, benchmarks.__path__[0]):
            assert str(path).encode() not in file.read_bytes(), file
    (tmp_path / "sitecustomize.py").write_text(NO_NETWORK)
    answer = subprocess.run(
        [sys.executable, "-c", ELSEWHERE],
        input=json.dumps(expected[stack][0]),
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path), "HF_HOME": str(tmp_path / "empty")},
        capture_output=True,
        text=True,
    )
    assert answer.returncode == 0, answer.stderr
    for name, said in zip(expected, json.loads(answer.stdout), strict=True):
        np.testing.assert_allclose(said, expected[name][1], atol=1e-4, err_msg=name)
