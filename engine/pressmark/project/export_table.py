"""The labels of an export, in one scheme or several, as the rows of one table."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pressmark.documents import DETAIL_FIELDS
from pressmark.export.options import ExportOptions
from pressmark.export.row_builder import ExportedDocument, RowBuilder
from pressmark.method_catalog import CONTEXT_CONTRIBUTIONS
from pressmark.numeric.array_types import IntArray
from pressmark.progress import Progress
from pressmark.project import browsing
from pressmark.project.project import Project
from pressmark.project.state.label_selection import LabelSelection
from pressmark.project.types.int_map import as_ints, sort_unique
from pressmark.utils.column_names import is_export_column, make_unique_names


class SchemeItem(NamedTuple):
    """A document with its entries in one scheme."""

    document_key: int
    document: ExportedDocument
    row_builder: RowBuilder


class ExportTable:
    """The selected labels of each exported scheme. The table has a `scheme` column if the project has several."""

    def __init__(self, project: Project, document_keys: IntArray | None, options: ExportOptions) -> None:
        snapshots = project.snapshots
        exported = list(snapshots.values()) if options.all_schemes else [project.snapshot]
        self.selections = [LabelSelection(snapshot, snapshots, document_keys, options) for snapshot in exported]
        self.snapshot, self.document_keys = exported[0], self.selections[0].document_keys
        self.row_count = sum(
            int(np.maximum(selection.entry_counts, 1).sum()) if options.row_per == "label" else len(self.document_keys)
            for selection in self.selections
        )
        record_keys = self.snapshot.documents.get(sort_unique(self.document_keys)) if options.details else as_ints()
        names = self.snapshot.records.get_extra_detail_names(record_keys)
        self._column_by_extra_detail = dict(zip(names, make_unique_names(names, is_export_column), strict=True))
        detail_fields = browsing.get_detail_fields(project) if options.details else []
        columns = [*detail_fields, *self._column_by_extra_detail.values()]
        parts = self._list_parts() if options.components else {}
        self._row_builders = [
            RowBuilder(
                snapshot.taxonomy_index.taxonomy,
                options,
                columns,
                parts,
                scheme_name=snapshot.config.display_name if len(snapshots) > 1 else "",
            )
            for snapshot in exported
        ]
        self.formatter = self._row_builders[0]  # the header and the cell format are the same in all schemes

    def iterate_items(
        self, document_keys: IntArray, with_explanations: bool, progress: Progress
    ) -> Iterator[SchemeItem]:
        """Yield each of `document_keys` once for each scheme."""
        snapshot, silent_progress = self.snapshot, Progress(cancelled=progress.cancelled)
        scheme_batches = [  # the schemes advance together, so only the first reports progress
            selection.iterate_batches(document_keys, with_explanations, silent_progress if index else progress)
            for index, selection in enumerate(self.selections)
        ]
        for batches in zip(*scheme_batches, strict=True):
            batch_keys = batches[0][0]
            record_keys = snapshot.documents.get(batch_keys)
            columns = batch_keys.tolist(), record_keys.tolist(), self._read_extra_details(record_keys)
            for index, (document_key, record_key, extra_details) in enumerate(zip(*columns, strict=True)):
                header = snapshot.records[record_key]
                details = {name: getattr(header, name) for name in DETAIL_FIELDS} | extra_details
                for (_, entries), row_builder in zip(batches, self._row_builders, strict=True):
                    document = ExportedDocument(header.id, header.title, header.source, details, entries[index])
                    yield SchemeItem(document_key, document, row_builder)

    def _list_parts(self) -> dict[str, bool]:
        """Return the `parts` of a RowBuilder: those of any scheme's model."""
        components: dict[str, bool] = {}
        context: dict[str, bool] = {}
        for snapshot in (selection.snapshot for selection in self.selections):
            if stored_model := snapshot.active_model:
                components |= dict.fromkeys(stored_model.summary.components, True)
                if stored_model.restrict_choice(snapshot.config.choice).method == "blend":
                    context = dict.fromkeys(CONTEXT_CONTRIBUTIONS, False)
        return components | context

    def _read_extra_details(self, record_keys: IntArray) -> list[dict[str, str]]:
        """Return the extra details of each of `record_keys`, by export column."""
        if not self._column_by_extra_detail:
            return [{}] * len(record_keys)
        return [
            {self._column_by_extra_detail[name]: value for name, value in record.document.extra_details.items()}
            for record in self.snapshot.records.read_records(record_keys)
        ]
