import shutil
from pkgutil import resolve_name

import numpy as np
import pytest

from families.classical import LEARNERS
from families.classical.encoders import ENGLISH, MULTILINGUAL, choose
from tests.families.classical.samples import SPECS, examples, fitted, reloaded

pytest.importorskip("transformers")


@pytest.mark.parametrize("learner", ["lr", "svc", "gb", "rf"])
def test_learns_and_loads_without_its_checkpoint(learner, tmp_path):
    from tests.families.transformer import tiny

    name, checkpoint = f"hybridbert-{learner}", tiny.build("bert", tmp_path / "checkpoint")
    model = fitted(name, examples([50, 50, 40]), params={"encoder": str(checkpoint)})
    test = examples([15, 15, 15], seed=2)
    texts = [*test.texts, "", "!!!", "x" * 5000]
    assert model.features.blocks(model.features.lexicon.read(["a"]))[-1].width == 32
    rows = model.predict_proba(texts)
    assert (rows[: len(test.texts)].argmax(axis=1) == test.labels).mean() > 0.85
    assert list(SPECS[name].inputs(model.params, "en")) == [str(checkpoint)]
    shutil.rmtree(checkpoint)
    (folder := tmp_path / "saved").mkdir()
    loaded = reloaded(model, name, folder)
    np.testing.assert_allclose(loaded.predict_proba(texts), rows, atol=1e-6)


@pytest.mark.parametrize("learner", LEARNERS)
def test_every_learner_gets_the_encoder(learner):
    from families.classical.hybridbert import WithEncoder

    plain, joined = (resolve_name(SPECS[f"{f}-{learner}"].target) for f in ("hybrid", "hybridbert"))
    assert joined.__bases__ == (WithEncoder, plain)


def test_the_default_encoder_follows_the_language():
    params = SPECS["hybridbert-lr"].params
    assert [choose(params, language) for language in ("en", "bn")] == [ENGLISH, MULTILINGUAL]
