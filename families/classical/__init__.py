"""Classical models: every feature set crossed with every learner, as rows of data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from benchmarks.api import Family, Params, Range, Spec, Unavailable, Workload

CORE = ("numpy", "scipy", "safetensors")
WORDS_PER_ROW = 24


@dataclass(frozen=True)
class FeatureSet:
    description: str
    params: Params
    requires: tuple[str, ...] = ()
    seconds: float = 1
    """To fit it on a million words."""
    max_rows: int = 2_000_000


@dataclass(frozen=True)
class Learner:
    description: str
    target: str
    params: Params
    space: Mapping[str, Range | Sequence[Any]]
    seconds: tuple[float, float, float, float]
    """To fit 33,000 tweets in six classes on words, characters, vectors, and words with vectors."""
    requires: tuple[str, ...] = ("sklearn",)
    caps: Params = field(default_factory=dict)
    """`columns` for sparse features, and `components` for vectors."""
    overrides: Mapping[str, Params] = field(default_factory=dict)
    """Other defaults, by feature set. `style` has those of `char`."""
    growth: float = 1
    """The power of the rows by which its time grows."""
    max_rows: int = 2_000_000
    memory_gb: float = 2


HYBRID = {"terms": 5000, "dimensions": 300}
CHAR = {"terms": 200_000, "bigrams": True, "grams": 200_000}
FEATURES = {
    "tfidf": FeatureSet("TF-IDF of words", {"terms": 200_000, "bigrams": False}),
    "tfidf1k": FeatureSet("TF-IDF of 1,000 words", {"terms": 1000, "bigrams": False}),
    "w2v": FeatureSet("mean CBOW vectors", {"dimensions": 300}, ("gensim",), 12, 500_000),
    "hybrid": FeatureSet("TF-IDF and CBOW vectors", HYBRID, ("gensim",), 12, 400_000),
    "hybridbert": FeatureSet(
        "TF-IDF, CBOW and frozen encoder vectors",
        {**HYBRID, "encoder": "auto"},
        ("gensim", "torch", "transformers"),
        250,
        200_000,
    ),
    "char": FeatureSet("word and character n-grams", CHAR, (), 3),
    "style": FeatureSet(
        "n-grams, punctuation and length", {**CHAR, "marks": 20_000}, (), 8, 500_000
    ),
}

COST = {"C": Range(0.01, 100, log=True)}
RATE = {"learning_rate": Range(0.03, 0.5, log=True)}
SPLIT_ROWS = {"split_rows": Range(2, 40, log=True)}
TREES = ("sklearn", "skops")
TREE_CAPS = {"columns": 2000, "components": 32}
LEARNERS = {
    "lr": Learner(
        "Logistic regression",
        "linear:LogisticRegression",
        {"C": 2.0, "tolerance": 0.01},
        COST,
        (2, 5, 3, 4),
        requires=(),
        overrides={"hybrid": {"C": 0.6}, "hybridbert": {"C": 0.6}, "char": {"C": 4.0}},
    ),
    "svc": Learner(
        "RBF support vector machine",
        "svc:SVC",
        {"C": 1.0, "gamma": 1.0, "exact_rows": 16_000},
        {"C": Range(0.1, 30, log=True), "gamma": Range(0.1, 10, log=True)},
        (20, 70, 20, 22),
        overrides={"hybrid": {"C": 10.0}, "hybridbert": {"C": 10.0}, "w2v": {"C": 10.0}},
        growth=2,
        max_rows=100_000,
        memory_gb=4.5,
    ),
    "linearsvc": Learner(
        "Linear support vector machine",
        "linear:LinearSVC",
        {"C": 0.2, "tolerance": 0.01},
        COST,
        (2, 5, 2, 3),
        requires=(),
    ),
    "nbsvm": Learner(
        "Linear SVM with naive Bayes weighting",
        "linear:NBSVM",
        {"C": 0.2, "alpha": 1.0, "tolerance": 0.01},
        {**COST, "alpha": Range(0.1, 10, log=True)},
        (2, 7, 2, 3),
        requires=(),
    ),
    "gb": Learner(
        "Gradient boosting of shallow trees",
        "boosting:LightGBM",
        {"rounds": 300, "learning_rate": 0.25, "depth": 0, "column_share": 0.3},
        {**RATE, "depth": Range(0, 8)},
        (19, 35, 15, 17),
        requires=("lightgbm",),
        caps={"columns": 2000},
        max_rows=500_000,
    ),
    "xgboost": Learner(
        "XGBoost",
        "boosting:XGBoost",
        {"rounds": 150, "learning_rate": 0.3, "depth": 6, "column_share": 0.3},
        {**RATE, "depth": Range(3, 10)},
        (15, 40, 10, 15),
        requires=("xgboost",),
        caps={"columns": 2000, "components": 64},
        max_rows=500_000,
    ),
    "lightgbm": Learner(
        "LightGBM",
        "boosting:LightGBM",
        {"rounds": 200, "learning_rate": 0.15, "leaves": 31, "column_share": 0.3},
        {**RATE, "leaves": Range(7, 127, log=True)},
        (20, 50, 20, 30),
        requires=("lightgbm",),
        caps={"columns": 2000},
        overrides={"char": {"presence": True, "columns": 4000, "column_share": 0.15}},
        max_rows=500_000,
    ),
    "rf": Learner(
        "Random forest",
        "trees:RandomForest",
        {"trees": 100, "split_rows": 10},
        SPLIT_ROWS,
        (24, 35, 15, 25),
        TREES,
        TREE_CAPS,
        growth=1.3,
        max_rows=200_000,
    ),
    "extratrees": Learner(
        "Extremely randomised trees",
        "trees:ExtraTrees",
        {"trees": 100, "split_rows": 10},
        SPLIT_ROWS,
        (35, 45, 5, 45),
        TREES,
        TREE_CAPS,
        overrides={"hybrid": {"trees": 50}, "hybridbert": {"trees": 50}},
        growth=1.3,
        max_rows=200_000,
    ),
    "dt": Learner(
        "Decision tree",
        "trees:DecisionTree",
        {"leaves": 300, "leaf_rows": 2},
        {"leaves": Range(20, 5000, log=True), "leaf_rows": Range(1, 20, log=True)},
        (2, 5, 2, 5),
        TREES,
        TREE_CAPS,
        growth=1.2,
        max_rows=500_000,
    ),
    "adaboost": Learner(
        "AdaBoost",
        "trees:AdaBoost",
        {"trees": 50, "leaves": 64, "learning_rate": 0.3, "column_share": 0.2},
        {**RATE, "leaves": Range(2, 128, log=True)},
        (13, 40, 15, 25),
        TREES,
        TREE_CAPS,
        overrides={"char": {"column_share": 0.07}},
        max_rows=200_000,
    ),
    "bagging": Learner(
        "Bagged decision trees",
        "trees:Bagging",
        {"trees": 20, "split_rows": 10, "column_share": 0.3},
        {**SPLIT_ROWS, "column_share": Range(0.1, 1.0)},
        (24, 45, 10, 30),
        TREES,
        TREE_CAPS,
        overrides={"char": {"column_share": 0.1}},
        growth=1.3,
        max_rows=200_000,
    ),
    "knn": Learner(
        "Nearest neighbours",
        "knn:KNN",
        {"neighbours": 25},
        {"neighbours": Range(1, 100, log=True)},
        (3, 8, 3, 4),
        caps={"components": 100},
        growth=2,
        max_rows=150_000,
    ),
    "mlp": Learner(
        "Multilayer perceptron",
        "mlp:MLP",
        {"units": 100, "epochs": 30, "learning_rate": 0.002, "alpha": 1e-4},
        {"units": [50, 100, 200], "alpha": Range(1e-6, 0.1, log=True)},
        (6, 12, 6, 10),
        caps={"columns": 10_000, "components": 300},
        max_rows=500_000,
    ),
    "nb": Learner(
        "Naive Bayes",
        "linear:NaiveBayes",
        {"alpha": 0.1},
        {"alpha": Range(0.003, 3, log=True)},
        (0.2, 0.5, 0.2, 0.3),
        requires=(),
    ),
    "sgd": Learner(
        "Linear SVM by stochastic gradient descent",
        "linear:SGD",
        {"C": 0.5, "epochs": 20},
        COST,
        (1, 4, 3, 4),
        max_rows=500_000,
    ),
}


def _learning_seconds(features: FeatureSet, learner: Learner) -> float:
    words, characters, vectors, both = learner.seconds
    if "dimensions" not in features.params:
        return characters if "grams" in features.params else words
    return both if "terms" in features.params else vectors


def _seconds(name: str, features: FeatureSet, learner: Learner, work: Workload) -> float:
    limit = min(features.max_rows, learner.max_rows)
    if work.rows > limit:
        raise Unavailable(
            f"{name} takes up to {limit:,} training rows, not {work.rows:,}. "
            "The linear models on tfidf and char take the most."
        )
    size = (work.rows + work.words / WORDS_PER_ROW) / 2 / 33_000
    # Nearly all learners fit a model per class; kernels and neighbours compare rows instead.
    per_class = 1 if learner.growth > 1 else max(work.classes, 2) / 6
    learning = _learning_seconds(features, learner) * size**learner.growth * per_class
    return 1 + features.seconds * work.words / 1e6 + learning


def _encoder_inputs(params: Params, language: str) -> Mapping[str, str]:
    from families.classical.encoders import choose
    from families.transformer.checkpoints import revision

    checkpoint = choose(params, language)
    return {checkpoint: revision(checkpoint)}


def _pair(feature_name: str, learner_name: str) -> Spec:
    features, learner = FEATURES[feature_name], LEARNERS[learner_name]
    name, requires = f"{feature_name}-{learner_name}", features.requires + learner.requires
    needs = {"columns": "terms", "components": "dimensions"}
    caps = {cap: value for cap, value in learner.caps.items() if needs[cap] in features.params}
    spec = Spec(
        name,
        f"families.classical.{learner.target}",
        f"{learner.description} on {features.description}",
        params={**features.params, **caps, **learner.params}
        | dict(learner.overrides.get("char" if feature_name == "style" else feature_name, {})),
        space=learner.space,
        requires=CORE + requires,
        extra="classical" if {"gensim", "lightgbm", "xgboost"} & set(requires) else "",
        balance=("weights", "smote", "adasyn"),
        slow=_learning_seconds(features, learner) >= 60,
        cpus=1,
        memory_gb=learner.memory_gb,
        seconds=partial(_seconds, name, features, learner),
    )
    if "encoder" not in features.params:
        return spec
    return replace(
        spec,
        target=f"families.classical.hybridbert:Encoded{learner.target.partition(':')[2]}",
        extra="all",
        slow=True,
        cpus=None,
        memory_gb=learner.memory_gb + 1.5,
        inputs=_encoder_inputs,
    )


MAJORITY = Spec(
    "majority",
    "families.classical.majority:Majority",
    "Always the largest class",
    requires=("numpy", "safetensors"),
    cpus=1,
    memory_gb=0.5,
    seconds=lambda work: 0.1,
)

family = Family(
    "classical", [MAJORITY, *(_pair(name, learner) for name in FEATURES for learner in LEARNERS)]
)
