"""Display text for audit findings."""

from PySide6.QtCore import QCoreApplication

from pressmark.project.auditing import DuplicateSet, Finding, LabelIssue
from pressmark.taxonomy import Category
from pressmark_app.gui.views.taxonomy.model import format_display_name
from pressmark_app.gui.widgets import message_boxes
from pressmark_app.gui.widgets.bar_delegate import format_percent


def format_summary(finding: Finding) -> str:
    """Return a short text for the table's finding column."""
    if isinstance(finding, LabelIssue):
        suspect, proposed = finding.suspect, finding.proposed
        if suspect and proposed:
            template = QCoreApplication.translate("Findings", "{proposed}, not {suspect}")
        elif proposed:
            template = QCoreApplication.translate("Findings", "Also {proposed}")
        else:
            template = QCoreApplication.translate("Findings", "Not {suspect}")
        return template.format(proposed=_format_name(proposed, suspect), suspect=_format_name(suspect, proposed))
    if not isinstance(finding, DuplicateSet):
        return finding.name
    if finding.is_identical:
        template = QCoreApplication.translate("Findings", "Set {number}: {count:,} identical")
    else:
        template = QCoreApplication.translate("Findings", "Set {number}: {count:,} nearly alike")
    return template.format(number=finding.index + 1, count=len(finding.documents))


def format_description(finding: Finding) -> str:
    """Return a full sentence for the findings bar."""
    if isinstance(finding, LabelIssue):
        return _format_label_issue(finding)
    if not isinstance(finding, DuplicateSet):
        template = QCoreApplication.translate("Findings", "{documents} are about: {words}.")
        return template.format(
            documents=message_boxes.format_document_count(len(finding.documents)), words=", ".join(finding.words)
        )
    if finding.is_identical:
        template = QCoreApplication.translate("Findings", "{documents} have the same words.")
    else:
        template = QCoreApplication.translate("Findings", "{documents} have nearly the same words.")
    return template.format(documents=message_boxes.format_document_count(len(finding.documents)))


def _format_label_issue(issue: LabelIssue) -> str:
    suspect, proposed = issue.suspect, issue.proposed
    if suspect and proposed:
        template = QCoreApplication.translate(
            "Findings", "It seems to belong in “{proposed}” ({high}), not in “{suspect}” ({low})."
        )
    elif proposed:
        template = QCoreApplication.translate("Findings", "“{proposed}” ({high}) seems to be missing.")
    else:
        template = QCoreApplication.translate("Findings", "It does not seem to belong in “{suspect}” ({low}).")
    return template.format(
        proposed=_format_name(proposed, suspect),
        suspect=_format_name(suspect, proposed),
        low=format_percent(issue.suspect_probability),
        high=format_percent(issue.proposed_probability),
    )


def _format_name(category: Category | None, counterpart: Category | None) -> str:
    """Return the label of `category`, with its class number if `counterpart` has the same caption."""
    if category is None:
        return ""
    return format_display_name(category) if counterpart and counterpart.label == category.label else category.label
