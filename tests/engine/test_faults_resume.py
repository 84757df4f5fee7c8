import pytest

from tests.engine.running import Bench, until


def test_a_killed_fine_tune_resumes_and_ends_with_the_same_predictions(tmp_path_factory):
    pytest.importorskip("transformers")
    import torch

    from tests.families.transformer import tiny

    model = f"hf:{tiny.build('bert', tmp_path_factory.mktemp('encoder'))}"
    settings = {"checkpoint_seconds": 0, "epochs": 4, "min_steps": 0, "learning_rate": 0.003}
    options = ["device=cpu", *(f"params.{model}.{k}={v}" for k, v in settings.items())]
    whole, broken = (Bench(tmp_path_factory.mktemp(name)) for name in ("whole", "broken"))
    assert whole.run(model, *options) == 0

    with broken.launched(model, *options):
        until(lambda: broken.stored("checkpoints/*/*.pt"))
    until(broken.idle)
    # A fit that started over would end the same too, so the checkpoint is given a telltale.
    [file] = broken.stored("checkpoints/*/*.pt")
    state = torch.load(file, weights_only=True)
    assert state["at"]["step"] > 0
    state["at"]["loss"] += 1000
    torch.save(state, file)

    assert broken.run(model, *options) == 0
    broken.assert_same(whole)
    curve = broken.predictions(model).about["curve"]
    assert max(point["loss"] for point in curve) > 1000
    assert not broken.stored("checkpoints/*")
