"""User configuration: `Settings` controls training, and `Choice` controls how scores become assignments."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from os import PathLike, fspath
from typing import Any

from pressmark.documents import LEARNED_FIELDS
from pressmark.errors import PressmarkError
from pressmark.known_schemes import is_classification
from pressmark.method_catalog import COMPONENTS, METHODS, OPT_IN_SETTINGS
from pressmark.utils.validation import convert_string_tuples, require_choice, require_type

THRESHOLD_RULES = "scut, scut:global, scut:category, scut:0.4, rcut:K or pcut"


@dataclass(frozen=True)
class Option:
    """Display text and validation rules of a setting. The command line and the settings dialog are built from these."""

    title: str
    help: str
    choices: Mapping[str, str] | None = None  # value -> display text
    limits: tuple[float, float] | None = None


def _make_option_field(default: Any, *args: Any, **kwargs: Any) -> Any:
    return field(default=default, metadata={"option": Option(*args, **kwargs)})


def _make_weight_field(default: float, name: str) -> Any:
    return _make_option_field(
        default, f"{name.title()} weight", f"How many times words of the {name} count.", limits=(0, 100)
    )


@dataclass(frozen=True)
class Settings:
    """Training hyperparameters. Raises PressmarkError if a value is outside its option's `limits` or `choices`."""

    language: str = _make_option_field(
        "", "Language", "The documents' language code, such as en or fi. Recognised if not given."
    )
    stemmer: str = _make_option_field(
        "snowball",
        "Stemming",
        "How the forms of a word are brought together.",
        choices={"snowball": "Snowball", "porter": "Porter (English)", "none": "None"},
    )
    stop_words: bool = _make_option_field(True, "Drop stop words", "Leave out words such as 'the' and 'of'.")
    weighting: str = _make_option_field(
        "tfidf",
        "Word weights",
        "How much a word counts in a document.",
        choices={"tfidf": "Frequency and rarity (tf·idf)", "tf": "Frequency (tf)", "binary": "Present or not"},
    )
    title_weight: float = _make_weight_field(3.0, "title")
    abstract_weight: float = _make_weight_field(1.0, "abstract")
    body_weight: float = _make_weight_field(1.0, "body")
    notes_weight: float = _make_weight_field(1.0, "notes")
    opening_weight: float = _make_option_field(
        3.5,
        "Opening weight",
        "How many times a field's first word counts; the effect fades over a few lines.",
        limits=(1, 100),
    )
    max_words: int = _make_option_field(
        0, "Words kept", "Learn from only this many words; 0 keeps all.", limits=(0, 10**7)
    )
    selection: str = _make_option_field(
        "df",
        "Words chosen by",
        "How the words kept are chosen, where their number is limited.",
        choices={
            "df": "Document frequency",
            "ig": "Information gain",
            "chi2": "χ²",
            "mi": "Mutual information",
            "ts": "Term strength",
        },
    )
    depth: int = _make_option_field(
        0, "Levels", "Sort into the top N levels of the taxonomy only; 0 uses all.", limits=(0, 99)
    )
    components: tuple[str, ...] = _make_option_field(
        (),
        "Components",
        "The components to train; all that apply if none is named.",
        choices={name: spec.title for name, spec in COMPONENTS.items() if not spec.enabled_by},
    )
    meaning: bool = _make_option_field(
        False, "Use meaning", "Also compare what texts mean. It helps most with few examples."
    )
    meaning_model: str = _make_option_field(
        "", "Meaning model", "A folder with a sentence model to use for the downloaded one."
    )
    tuning: int = _make_option_field(
        0, "Tuning documents", "Tune on the last N examples; 0 tunes by cross-validation.", limits=(0, 10**7)
    )
    search: bool = _make_option_field(
        False, "Search parameters", "Try several values of η, k and C, and keep the best. Slower."
    )
    svm_c: float = _make_option_field(0.6, "SVM C", "How closely the SVM fits its examples.", limits=(0.001, 1000))
    knn_k: int = _make_option_field(100, "Neighbours k", "How many similar documents are consulted.", limits=(1, 1000))
    rocchio_eta: float = _make_option_field(
        1.0, "Rocchio η", "How much other categories' documents count.", limits=(0, 10)
    )
    wh_eta: float = _make_option_field(0.125, "Widrow-Hoff η", "The size of each correction.", limits=(0.001, 0.5))
    gis_k: int = _make_option_field(400, "GIS k", "How many documents form a cluster.", limits=(2, 1000))
    gisr_eta: float = _make_option_field(1.0, "GIS-R η", "How much other categories' documents count.", limits=(0, 10))
    gisw_eta: float = _make_option_field(0.25, "GIS-W η", "The size of each correction.", limits=(0.001, 0.5))

    def __post_init__(self) -> None:
        convert_string_tuples(self, "components")  # a list would not equal a stored tuple
        if isinstance(self.meaning_model, PathLike):
            object.__setattr__(self, "meaning_model", fspath(self.meaning_model))
        for name, option in OPTIONS.items():
            value, annotation = getattr(self, name), Settings.__annotations__[name]
            if option.limits:
                require_type(value, Integral if annotation is int else Real, f"Settings.{name}")
            elif annotation is str or (annotation is bool and value not in (0, 1)):
                require_type(value, annotation, f"Settings.{name}")
            if option.limits and not option.limits[0] <= value <= option.limits[1]:
                low, high = option.limits
                raise PressmarkError(f"{option.title} must be between {low} and {high}, not {value}.")
            if option.choices and isinstance(value, str):
                require_choice(value, option.choices, option.title)
        for name in self.components:
            require_choice(name, COMPONENTS, "Components")
        # Listing an opt-in component enables it.
        for name in OPT_IN_SETTINGS.keys() & self.components:
            object.__setattr__(self, OPT_IN_SETTINGS[name], True)
        if not any(self.field_weights.values()):
            raise PressmarkError("At least one field must have a weight above 0.")

    @property
    def field_weights(self) -> dict[str, float]:
        return {name: getattr(self, f"{name}_weight") for name in LEARNED_FIELDS}


OPTIONS: dict[str, Option] = {setting.name: setting.metadata["option"] for setting in fields(Settings)}


@dataclass(frozen=True)
class Choice:
    """The scoring method and the threshold rule. Changing them needs no retraining.

    Raises PressmarkError for an unknown method or rule, or a value out of range.
    """

    method: str = "blend"
    threshold: str = "scut"
    min_precision: float | None = None  # overrides `threshold`
    weights: Mapping[str, float] = field(default_factory=dict)  # for the method `hand`; equal if empty
    single_label: bool | None = None  # assign at most one category; with None, `resolve_cardinality` decides

    def __post_init__(self) -> None:
        require_choice(self.method, METHODS, "Method")
        require_type(self.weights, Mapping, "Choice.weights")
        if self.single_label is not None:
            require_type(self.single_label, bool, "Choice.single_label")
        for number in (*self.weights.values(), self.min_precision or 0):
            require_type(number, Real, "Choice.min_precision and each of Choice.weights")
        if not (isinstance(self.threshold, str) and _is_threshold_rule(self.threshold)):
            raise PressmarkError(f"Threshold must be {THRESHOLD_RULES}, not {self.threshold!r}.")
        if self.min_precision is not None and not 0 < self.min_precision < 1:
            raise PressmarkError(f"Precision must be above 0 and below 1, such as 0.95, not {self.min_precision}.")
        for name in self.weights:
            require_choice(name, COMPONENTS, "Weights")
        values = self.weights.values()
        if values and not (all(0 <= weight < float("inf") for weight in values) and any(values)):
            raise PressmarkError("Weights must be 0 or more, and at least one above 0.")

    def resolve_cardinality(self, scheme: str) -> Choice:
        """Return the choice with `single_label` set if it is None, `scheme` is a known class scheme and K is not given.

        `rcut:K` asks for K categories.
        """
        is_single = self.single_label is None and is_classification(scheme) and not self.threshold.startswith("rcut")
        return replace(self, single_label=True) if is_single else self


def _is_threshold_rule(threshold: str) -> bool:
    rule, _, value = threshold.partition(":")
    if threshold in ("scut", "scut:global", "scut:category", "pcut"):
        return True
    if rule == "rcut":
        return value.isdecimal() and int(value) > 0
    return rule == "scut" and value.replace(".", "", 1).isdecimal() and float(value) <= 1
