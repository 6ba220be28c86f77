"""The data of the Quality tab, computed in a background task so that the GUI thread only displays it."""

from dataclasses import dataclass

from pressmark.progress import Progress
from pressmark.project import Project, learning
from pressmark.settings import Choice
from pressmark.taxonomy import Taxonomy


@dataclass(frozen=True)
class CategoryNames:
    """Parallel lists with one entry per table row."""

    ids: list[str]
    labels: list[str]
    parent_paths: list[str]  # the path of the first parent; "" for a top-level category


@dataclass(frozen=True)
class QualityViewModel:
    report: learning.QualityReport
    evaluated_categories: CategoryNames  # in the order of `report.evaluation.categories`
    all_categories: CategoryNames  # in the order of `report.taxonomy`


def build_view_model(
    project: Project, choice: Choice, method: str | None, previous: QualityViewModel | None, progress: Progress
) -> QualityViewModel | None:
    """Return the result of `learning.build_quality_report` with its category names, or None if there is none."""
    report = learning.build_quality_report(project, choice, method, previous.report if previous else None, progress)
    if report is None:
        return None
    if previous and previous.report.evaluation is report.evaluation:
        return QualityViewModel(report, previous.evaluated_categories, previous.all_categories)
    return QualityViewModel(
        report,
        _get_category_names(report.taxonomy, [category.id for category in report.evaluation.categories]),
        _get_category_names(report.taxonomy, [category.id for category in report.taxonomy]),
    )


def _get_category_names(taxonomy: Taxonomy, ids: list[str]) -> CategoryNames:
    parents = [taxonomy[category_id].parents[:1] for category_id in ids]
    paths = {parent: taxonomy.format_path(*parent) if parent else "" for parent in set(parents)}
    labels = [taxonomy[category_id].label for category_id in ids]
    return CategoryNames(ids, labels, [paths[parent] for parent in parents])
