"""All that a model family needs from the harness. Importing it loads no numerical library."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchmarks.errors import InputError, Unavailable
from benchmarks.text.tokenize import normalize, tokenize

if TYPE_CHECKING:
    from numpy.typing import NDArray

    type Array = NDArray[Any]
else:
    Array = Any

__all__ = [
    "Array",
    "Augmenter",
    "Combiner",
    "Context",
    "Examples",
    "Family",
    "InputError",
    "Lessons",
    "LogitModel",
    "Model",
    "Outputs",
    "Params",
    "Range",
    "Spec",
    "Unavailable",
    "Workload",
    "normalize",
    "tokenize",
]

type Params = Mapping[str, Any]


@dataclass(frozen=True)
class Examples:
    """Texts with their labels, which are positions in `Context.classes`."""

    texts: list[str]
    labels: Array


@dataclass(frozen=True)
class Outputs:
    """What one model said of some texts: a row per text, a column per class."""

    probabilities: Array
    logits: Array | None = None


@dataclass(frozen=True)
class Lessons:
    """Texts made from the training texts, with the probabilities that a teacher gave them."""

    texts: list[str]
    probabilities: Array


@dataclass
class Context:
    """A model's surroundings. Built by hand, as in a test, it stores and shows nothing."""

    classes: tuple[str, ...]
    """Every one occurs in the training rows. Probability columns come in this order."""
    language: str = "und"
    """`bn`, `en`, `ar`, `mul` for a mixture, or `und` for any other."""
    seed: int = 0
    device: str = "auto"
    """`auto`, `cpu` or `cuda`."""
    threads: int = 1
    balance: str = "none"
    """`none`, or one of the model's `Spec.balance`."""
    checkpoint: Path | None = None
    """A folder that outlives an interrupted fit. Save to it now and then, and resume from it."""
    notes: list[str] = field(default_factory=list)
    curve: list[dict[str, float]] = field(default_factory=list)
    lessons: Lessons | None = None
    """During `fit`, for a model whose `Spec` names a `teacher`. `check` gives none."""

    def note(self, text: str) -> None:
        """Add a remark to the model's row, such as an approximation that it made."""
        if text not in self.notes:
            self.notes.append(text)

    def progress(self, fraction: float) -> None:
        """Say how much of the fit is done, from 0 to 1. Cheap enough to call at every step."""

    def epoch(self, loss: float, validation_f1_macro: float) -> None:
        """Record a point of the learning curve. Under `tune=` it may raise, to end a poor trial."""
        self.curve.append({"loss": float(loss), "validation_f1_macro": float(validation_f1_macro)})

    def shared[T](self, step: Callable[..., T], *args: Any, libraries: Sequence[str] = ()) -> T:
        """`step(*args)`, computed once for all models and runs. Never use it to predict.

        `step` is a module-level function whose result depends on its arguments and on the
        distributions named in `libraries` alone. Each model that uses it is charged its time.
        """
        return step(*args)

    def class_weights(self, labels: Array) -> Array:
        """Each class's weight in the loss: inverse frequency under `balance=weights`, else 1."""
        import numpy as np

        if self.balance != "weights":
            return np.ones(len(self.classes))
        return len(labels) / (len(self.classes) * np.bincount(labels, minlength=len(self.classes)))


class Component:
    """What models, combiners and augmenters have in common."""

    device = "cpu"
    """Where it really runs, for the leaderboard."""

    def __init__(self, params: Params, context: Context) -> None:
        self.params = params
        self.context = context


class Model(Component, ABC):
    """Raw texts in, probabilities out."""

    @abstractmethod
    def fit(self, train: Examples, validation: Examples) -> None:
        """Learn from `train`. `validation` is for early stopping and calibration only."""

    @abstractmethod
    def predict_proba(self, texts: Sequence[str]) -> Array:
        """A row per text and a column per class. Remember nothing about these texts."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write all that `load` needs into this empty folder, without pickle."""

    @abstractmethod
    def load(self, folder: Path) -> None:
        """Take the place of `fit`, from what `save` wrote, with no network."""


class LogitModel(Model):
    """A model that also offers its logits to combiners."""

    @abstractmethod
    def predict_logits(self, texts: Sequence[str]) -> Array:
        """A row per text and a column per class, before the softmax."""

    def predict_proba(self, texts: Sequence[str]) -> Array:
        return self.softmax(self.predict_logits(texts))

    @staticmethod
    def softmax(logits: Array) -> Array:
        import numpy as np

        odds = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=float)
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    @staticmethod
    def temperature(logits: Array, labels: Array) -> float:
        """What to divide logits by so that their softmax fits these labels; 1 if there are none.

        It changes no predicted class, and needs no row of any particular class.
        """
        import numpy as np
        from scipy.optimize import minimize_scalar
        from scipy.special import log_softmax

        rows, classes = logits.shape
        if not rows:
            return 1.0
        # Smoothed as Platt's are, so that a few rows, all correct, don't yield certainty.
        targets = (rows * np.eye(classes)[labels] + 1) / (rows + classes)
        spread = float(np.std(logits, dtype=float)) or 1.0

        def loss(power: float) -> float:
            fit = -(targets * log_softmax(logits * np.exp(power) / spread, axis=1)).sum()
            return float(fit + power**2 / 8)  # The prior decides where the rows can't.

        return spread / float(np.exp(minimize_scalar(loss, bounds=(-6, 6)).x))


class Combiner(Component, ABC):
    """Members' outputs in, probabilities out. It sees no text."""

    chosen: list[int] | None = None
    """Set by `fit` and `load` if only some members are used. The others' outputs are ignored."""

    @abstractmethod
    def fit(self, members: Sequence[Outputs], labels: Array) -> None:
        """Learn from the members' outputs on validation rows, where a class may be absent."""

    @abstractmethod
    def predict_proba(self, members: Sequence[Outputs]) -> Array:
        """A row per text and a column per class."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write all that `load` needs into this empty folder, without pickle."""

    @abstractmethod
    def load(self, folder: Path) -> None:
        """Take the place of `fit`, from what `save` wrote."""


class Augmenter(Component, ABC):
    """Writes further training rows for `balance=NAME`, in a job of its own, for any model."""

    @abstractmethod
    def augment(self, train: Examples, languages: Sequence[str]) -> Examples:
        """The new rows alone. `languages` gives each training row's language."""


@dataclass(frozen=True)
class Workload:
    """The size of one fit."""

    rows: int
    words: int
    classes: int
    language: str
    gpu: bool
    params: Params


@dataclass(frozen=True)
class Range:
    """Values for `tune=` to try. They are whole numbers if both ends are."""

    low: float
    high: float
    log: bool = False


@dataclass(frozen=True)
class Spec:
    """One model as a row of data, which the harness reads without importing the model."""

    name: str
    target: str | Callable[[Params, Context], Component]
    """`package.module:Class`, imported in a worker only; or the class itself."""
    description: str = ""
    params: Params = field(default_factory=dict)
    """Defaults, each a bool, int, float or str. `params.MODEL.NAME=` overrides them."""
    space: Mapping[str, Range | Sequence[Any]] = field(default_factory=dict)
    """The parameters that `tune=` searches: a range or a list of choices each."""
    members: tuple[str, ...] = ()
    """For a combiner, the names of its members."""
    requires: tuple[str, ...] = ()
    """Modules that it imports. A missing one skips the model, and a new version refits it."""
    extra: str = ""
    """The extra of this project that installs `requires`."""
    languages: tuple[str, ...] = ()
    """The languages on which `preset=full` runs it. Empty means all."""
    balance: tuple[str, ...] = ()
    """Which of `weights`, `smote` and `adasyn` it applies itself."""
    slow: bool = False
    """Whether a merged task's row should be summed from the finer task's, not refitted."""
    gpu: bool = False
    """Whether it can use a GPU."""
    several_gpus: bool = False
    """Whether one fit should get all of a machine's GPUs."""
    cpus: int | None = None
    """The cores that a fit keeps busy. None means all."""
    memory_gb: float = 2.0
    seconds: Callable[[Workload], float] = lambda work: 1 + work.words / 50_000
    """A rough fit time on two AVX2 cores. Raise `Unavailable` if the work is beyond the model."""
    inputs: Callable[[Params, str], Mapping[str, str]] = lambda params, language: {}
    """Outside facts that decide the fit, such as a checkpoint's revision; or `Unavailable`."""
    gathers: bool = False
    """For a combiner without `members`: it is given every model to hand, cheapest first, or else
    those that its parameter `candidates` lists. It pays for those that it has `chosen`."""
    teacher: str = ""
    """The model that labels `Context.lessons`. The parameter `transfer` says how many to make."""


@dataclass(frozen=True)
class Family:
    """What an entry point in the group `bullybench.families` refers to."""

    name: str
    models: Sequence[Spec] = ()
    patterns: Mapping[str, Callable[[str], Spec]] = field(default_factory=dict)
    """Open-ended names. `{"hf:HUB_ID": build}` answers `hf:x` with `build("x")`."""
    augmenters: Sequence[Spec] = ()
