import numpy as np
import pandas as pd
import pytest

from benchmarks.cli import main
from benchmarks.report import explanations
from tests.report.boards import contents

CLASSES = ("rude", "kind")


def additive(texts):
    rude = np.array([0.2 + 0.5 * ("বোকা" in text) + 0.1 * ("you" in text) for text in texts])
    return np.column_stack([rude, 1 - rude])


def test_top_terms_are_whole_words_in_order_of_effect():
    terms = explanations.top_terms(additive, CLASSES, ["you বোকা।", "hello there"])
    assert terms == {
        "rude": [("বোকা", pytest.approx(np.log(28 / 3))), ("you", pytest.approx(np.log(12 / 7)))],
        "kind": [],
    }


@pytest.mark.parametrize("filler", [0, 25])
def test_shap_values_recover_an_additive_model(filler):
    values = explanations.shap_values(additive, ["বোকা", "you", *["so"] * filler])
    assert values[:, 0] == pytest.approx([0.5, 0.1, *[0] * filler], abs=1e-6)


def test_importances_cope_with_empty_and_one_word_texts():
    found = explanations.importances(additive, CLASSES, ["", "বোকা!", "so you", " "])
    assert found["rude"] == [("বোকা", pytest.approx(0.125)), ("you", pytest.approx(0.025))]


def test_words_appear_only_on_request_and_are_never_published(tmp_path, capsys):
    random = np.random.default_rng(0)
    labels = np.tile(CLASSES, 60)
    marks = [
        "zzrude" if (name == "rude") != (i % 7 == 0) else "zzkind" for i, name in enumerate(labels)
    ]
    texts = [f"{mark} {''.join(random.choice(list('abcdefgh'), 12))}" for mark in marks]
    pd.DataFrame({"text": texts, "label": labels}).to_csv(tmp_path / "own.csv", index=False)
    common = [f"data={tmp_path / 'own.csv'}", "models=tfidf-lr", f"out={tmp_path / 'out'}"]
    folder = tmp_path / "out/own"

    assert main(["run", *common]) == 0
    assert f"Report: {folder / 'report.html'}" in capsys.readouterr().out
    asked = ["explain=terms,shap,errors,cloud", "sentence=<u>so</u> zzrude"]
    assert main(["report", *common, *asked]) == 0
    page = (folder / "report-explained.html").read_text(encoding="utf-8")
    for expected in ("Top terms", "SHAP importances", "confident errors", 'class="cloud"'):
        assert expected in page
    assert "&lt;u&gt;so&lt;/u&gt;" in page and "<bdi>zzrude</bdi>" in page

    assert main(["publish", f"from={tmp_path / 'out'}", f"to={tmp_path / 'site'}"]) == 0
    for content in [(folder / "report.html").read_bytes(), *contents(tmp_path / "site").values()]:
        assert b"zzrude" not in content and str(tmp_path).encode() not in content
