"""Display text for documents, their review status and the table's columns."""

from collections.abc import Mapping
from pathlib import PurePath

from PySide6.QtCore import QCoreApplication

from pressmark.project import Project, ReviewStatus
from pressmark.project.browsing import DocumentRow
from pressmark.suggestions import Suggestion


def format_title(row: DocumentRow) -> str:
    """Return the title or, for a document without one, its file name or its id."""
    return row.title or (PurePath(row.source).name if row.id == row.source else format_missing_title(row.id))


def format_missing_title(record_id: str) -> str:
    return QCoreApplication.translate("Documents", "No title ({id})").format(id=record_id)


def get_assigned_suggestions(row: DocumentRow) -> list[Suggestion]:
    return [suggestion for suggestion in row.suggestions if suggestion.assigned]


def format_scheme_categories(project: Project, rows: Mapping[int, DocumentRow]) -> str:
    """Return the category lines of `rows`, by scheme key; each starts with its scheme's name if there are several."""
    return "\n".join(
        f"{project.select_scheme(scheme_key).scheme_name} – {line}" if len(rows) > 1 else line
        for scheme_key, row in rows.items()
        for line in _format_categories(row).splitlines()
    )


def _format_categories(row: DocumentRow) -> str:
    """Return one line each for the filed and the suggested categories, or one for the fallback suggestion."""
    if row.has_fallback_suggestion:
        return QCoreApplication.translate("Documents", "Best guess: {name}").format(
            name=get_assigned_suggestions(row)[0].category.label
        )
    categories_by_template = {
        QCoreApplication.translate("Documents", "Filed under: {names}"): [label.category for label in row.labels],
        QCoreApplication.translate("Documents", "Suggested: {names}"): [
            suggestion.category for suggestion in get_assigned_suggestions(row)
        ],
    }
    return "\n".join(
        template.format(names="; ".join(category.label for category in categories))
        for template, categories in categories_by_template.items()
        if categories
    )


def describe_review_status(row: DocumentRow) -> tuple[str, str]:
    """Return the icon name and the text for the review status of `row`."""
    match row.review_status:
        case ReviewStatus.OPEN:
            return "open", QCoreApplication.translate("Documents", "To review")
        case ReviewStatus.DEFERRED:
            return "later", QCoreApplication.translate("Documents", "Put aside for later")
        case ReviewStatus.NO_CATEGORY:
            return "fits-none", QCoreApplication.translate("Documents", "Fits no category")
        case ReviewStatus.AUTOMATIC:
            return "automatic", QCoreApplication.translate("Documents", "Sorted automatically")
    if row.labels:
        return "sorted", QCoreApplication.translate("Documents", "Sorted")
    return "unsorted", QCoreApplication.translate("Documents", "Done, without a category")


def get_column_title(column: str) -> str:
    return {
        "review": QCoreApplication.translate("Documents", "Standing"),
        "title": QCoreApplication.translate("Documents", "Title"),
        "categories": QCoreApplication.translate("Documents", "Categories"),
        "finding": QCoreApplication.translate("Documents", "Finding"),
        "probability": QCoreApplication.translate("Documents", "Sure"),
        "date": QCoreApplication.translate("Documents", "Date"),
        "shelfmark": QCoreApplication.translate("Documents", "Shelfmark"),
        "author": QCoreApplication.translate("Documents", "Author"),
        "isbn": QCoreApplication.translate("Documents", "ISBN"),
        "id": QCoreApplication.translate("Documents", "Record id"),
        "source": QCoreApplication.translate("Documents", "File"),
    }[column]
