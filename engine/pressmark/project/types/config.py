"""The configuration of one scheme, which is saved and undone as one value."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from pressmark.known_schemes import DEFAULT_SCHEME_NAME
from pressmark.label_matching.added_schemes import get_leading_name, split_scheme_name
from pressmark.label_matching.schemes import SCHEME_SEPARATOR
from pressmark.settings import Choice, Settings

NO_SCHEME = "(none)"  # ignore the labels in the records


@dataclass(frozen=True)
class ProjectConfig:
    settings: Settings = field(default_factory=Settings)
    choice: Choice = field(default_factory=Choice)
    scheme: str = ""  # the label scheme that the user chose
    schemes_used: Mapping[str, str] = field(default_factory=dict)  # a format's default scheme -> the one in use
    record_schemes: tuple[str, ...] = ()  # all schemes that the records have had, selected or not
    taxonomy_source: str | None = None  # None while the taxonomy is derived from the records' labels
    label_language: str = ""  # the language of the categories' labels that the user chose; "" follows the collection
    applied_label_language: str = ""  # the language that the current labels were selected for
    numbering: int = 0  # changes when a category id comes to denote another concept, which invalidates the model
    name: str = ""  # of an added scheme; the first one is named after the records' labels that it uses
    reserved_schemes: tuple[str, ...] = ()  # those that the project's other schemes read; never selected automatically
    is_active: bool = True  # false for a removed scheme
    single_label: bool | None = None  # a document gets one category; None: if the scheme is a known class scheme
    locked: bool | None = None  # no categories can be added; None: if they have URIs
    nests_classes: bool = True  # class numbers form their hierarchy; false for a class scheme of format 1
    source_code: str = ""  # that labels are written with, such as MARC $2; "" follows the records
    marc_tag: str = ""  # that goes with `source_code`; "" is its default

    def __post_init__(self) -> None:
        # `choice.single_label` follows `single_label` and the scheme, and is True or None.
        choice = replace(self.choice, single_label=self.single_label).resolve_cardinality(
            self.name or self.active_scheme
        )
        object.__setattr__(self, "choice", replace(choice, single_label=choice.single_label or None))

    @property
    def is_single_label(self) -> bool:
        return bool(self.choice.single_label)

    @property
    def active_scheme(self) -> str:
        """The records' scheme that the user chose, or else those that were selected, separated by commas."""
        return self.scheme or SCHEME_SEPARATOR.join(sorted(set(self.schemes_used.values()) - {""}))

    @property
    def display_name(self) -> str:
        """The scheme's name. An automatic selection of several record schemes is named after the leading one."""
        record_scheme = self.scheme.replace(NO_SCHEME, "") if self.scheme else get_leading_name(self.active_scheme)
        return self.name or record_scheme or DEFAULT_SCHEME_NAME

    @property
    def own_names(self) -> set[str]:
        """`scheme_names` without the further ones that were selected automatically, which another scheme may take."""
        return self.scheme_names if self.scheme else split_scheme_name(self.display_name)

    @property
    def scheme_names(self) -> set[str]:
        """Every name under which records can carry this scheme's labels."""
        return {
            self.display_name,
            *self.display_name.split(SCHEME_SEPARATOR),
            *self.active_scheme.split(SCHEME_SEPARATOR),
        }

    def has_name(self, name: str) -> bool:
        """Return whether `name`, or the leading scheme that it pools, is among `own_names`, in any case."""
        return not {name.casefold(), get_leading_name(name).casefold()}.isdisjoint(map(str.casefold, self.own_names))
