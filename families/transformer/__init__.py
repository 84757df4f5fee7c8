"""Fine-tuned pretrained transformers, in torch. Importing this loads no numerical library."""

from benchmarks.api import Family, Spec
from families.transformer.catalogue import ENCODERS, FUSIONBULLYNET, PARAPHRASE, attention, hf, spec

family = Family(
    "transformer",
    models=[
        *(spec(name, [encoder]) for name, encoder in ENCODERS.items()),
        FUSIONBULLYNET,
        Spec(
            "transformer-stack",
            "families.ensemble.stack:MlpStack",
            "Hoque et al.'s MLP over the probabilities of three encoders",
            params={"hidden": 32, "alpha": 1.0},
            members=("xlmr", "mbert", "bangla-bert"),
            languages=("bn",),
        ),
    ],
    patterns={"hf:HUB_ID": hf, "attention:A+B": attention},
    augmenters=[PARAPHRASE],
)
