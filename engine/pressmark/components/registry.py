"""Loads the component classes that `method_catalog.COMPONENTS` lists, and selects those to train."""

from importlib import import_module

from pressmark.components.base import Component
from pressmark.method_catalog import COMPONENTS, OPT_IN_SETTINGS
from pressmark.settings import Settings
from pressmark.taxonomy import Taxonomy


def _load_class(class_path: str) -> type[Component]:
    module_name, class_name = class_path.split(":")
    component_class: type[Component] = getattr(import_module(f"pressmark.components.{module_name}"), class_name)
    return component_class


COMPONENT_CLASSES = {name: _load_class(spec.class_path) for name, spec in COMPONENTS.items()}


def select_components(settings: Settings, taxonomy: Taxonomy) -> list[str]:
    """Return the ids of the components to train, in registry order.

    An opt-in component is selected by its own setting. The others are those in `settings.components` or, if that is
    empty, all that apply to `taxonomy`.
    """

    def is_selected(name: str) -> bool:
        if name in OPT_IN_SETTINGS:
            return bool(getattr(settings, OPT_IN_SETTINGS[name]))
        return name in settings.components if settings.components else COMPONENT_CLASSES[name].is_applicable(taxonomy)

    return list(filter(is_selected, COMPONENT_CLASSES))
