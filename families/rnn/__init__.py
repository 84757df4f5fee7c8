"""The CBOW networks of Muneer et al., and one over subwords, in Keras on TensorFlow."""

from functools import partial

from benchmarks.api import Family, Params, Range, Spec, Workload
from families.rnn.settings import DEFAULTS, check

SUBWORDS = {"ngrams": 4, "min_count": 3, "learning_rate": 0.008, "adagrad_rate": 0.12}
# Name, description, what differs from the defaults, and seconds per million words and epoch.
NETWORKS: list[tuple[str, str, Params, float]] = [
    ("cbow-lstm", "An LSTM over CBOW word vectors", {"layers": "lstm,max"}, 9),
    (
        "cbow-bilstm",
        "A bidirectional LSTM over CBOW word vectors",
        {"layers": "bilstm,max", "units": 48},
        11,
    ),
    (
        "cbow-cnn",
        "A convolution over CBOW word vectors",
        {"layers": "conv,max", "units": 128, "learning_rate": 0.01},
        6,
    ),
    (
        "cbow-convlstm",
        "A convolution and an LSTM over CBOW word vectors",
        {"layers": "conv,pool,lstm,max", "learning_rate": 0.008},
        9,
    ),
    (
        "subword-bilstm",
        "A bidirectional LSTM over word vectors composed of character n-grams",
        {"layers": "bilstm,max", "units": 48, **SUBWORDS},
        16,
    ),
]


def seconds(rate: float, work: Workload) -> float:
    params = work.params
    steps = max(params["epochs"] * work.rows / params["batch_size"], params["min_steps"])
    words = steps * min(params["batch_size"], work.rows) * work.words / max(work.rows, 1)
    # Start-up and CBOW, then the steps.
    return 8 + min(work.words / 20_000, 8) + steps / 500 + rate * words / 1e6


def inputs(params: Params, language: str) -> dict[str, str]:
    """Nothing outside decides a fit. Planning calls this, so a bad value is refused at once."""
    check(params)
    return {}


networks = [
    Spec(
        name=name,
        target="families.rnn.model:CbowNetwork",
        description=description,
        params={**DEFAULTS, **params},
        space={
            "units": tuple(range(32, 257, 32)),
            "dropout": Range(0.1, 0.5),
            "learning_rate": Range(0.001, 0.02, log=True),
            "epochs": Range(2, 8),
        },
        requires=("tensorflow", "keras", "gensim"),
        extra="rnn",
        balance=("weights",),
        slow=True,
        gpu=True,
        cpus=1,
        memory_gb=1.5,
        seconds=partial(seconds, rate),
        inputs=inputs,
    )
    for name, description, params, rate in NETWORKS
]
stack = Spec(
    name="rnn-stack",
    target="families.ensemble.stack:MlpStack",
    description="An MLP on the probabilities of the four CBOW networks",
    params={"hidden": 32, "alpha": 1.0},
    members=tuple(network.name for network in networks if network.name.startswith("cbow-")),
    requires=("scipy",),
    slow=True,
    cpus=1,
    memory_gb=0.5,
    seconds=lambda work: 1 + work.rows / 20_000,
)
family = Family("rnn", [*networks, stack])
