"""A read-only view of source records, with their added and removed lines marked."""

from collections.abc import Sequence

from PySide6.QtGui import QColor, QFontDatabase, QFontMetricsF, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextBrowser

from pressmark.export.options import MARC_FORMATS
from pressmark.export.records.record_preview import LineChange, RecordPreview
from pressmark_app.gui.widgets import theme

# Translucent, so that they suit both the light and the dark palette.
_BACKGROUND_COLORS = {LineChange.ADDED: QColor(60, 180, 90, 70), LineChange.REMOVED: QColor(220, 70, 60, 60)}
_MARC_PREFIX = "+ 650 _0 "  # wrapped lines are indented by its width
MAX_CHARACTER_COUNT = 60_000  # laying out more would block key presses


class RecordView(QTextBrowser):
    def __init__(self, accessible_name: str) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName(accessible_name)
        self.setAcceptDrops(False)
        self.setTabChangesFocus(True)
        self.document().setDocumentMargin(8)
        self.document().setUndoRedoEnabled(False)

    def show_records(self, records: Sequence[RecordPreview], *, export_format: str = "") -> None:
        """Display `records`. With `export_format`, each has its title above it, and only those it writes are shown."""
        self.clear()
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        for record in records:
            if export_format:
                self._append_text(cursor, record.title[:200], is_heading=True)
            if record.is_source_missing:
                self._append_text(cursor, self.tr("The project has no copy of this record. Import its file again."))
            elif export_format == "records" and not (record.is_marc or record.is_writable):
                self._append_text(cursor, self.tr("Labels cannot be written into this format, so it is left out."))
            elif export_format in MARC_FORMATS and not record.is_marc:
                self._append_text(cursor, self.tr("Not a MARC 21 record, so it is left out."))
            elif not record.lines:
                self._append_text(cursor, self.tr("This document is a whole file, not a record."))
            else:
                self._append_lines(cursor, record)
            if cursor.position() > MAX_CHARACTER_COUNT:
                self._append_text(cursor, "…")
                break
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def _append_text(self, cursor: QTextCursor, text: str, is_heading: bool = False) -> None:
        block_format, text_format = QTextBlockFormat(), QTextCharFormat()
        text_format.setFont(theme.scale_font(self.font(), bold=is_heading))
        block_format.setTopMargin(14 if is_heading and cursor.position() else 0)
        block_format.setBottomMargin(3)
        _append_block(cursor, text, block_format, text_format)

    def _append_lines(self, cursor: QTextCursor, record: RecordPreview) -> None:
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPointSizeF(self.fontInfo().pointSizeF() * 0.92)
        indent = QFontMetricsF(font).horizontalAdvance(_MARC_PREFIX if record.is_marc else _MARC_PREFIX[:2])
        for text, change in record.lines:
            if cursor.position() > MAX_CHARACTER_COUNT:
                break
            block_format, text_format = QTextBlockFormat(), QTextCharFormat()
            block_format.setLeftMargin(indent)
            block_format.setTextIndent(-indent)
            text_format.setFont(font)
            text_format.setFontStrikeOut(change is LineChange.REMOVED)
            if change in _BACKGROUND_COLORS:
                block_format.setBackground(_BACKGROUND_COLORS[change])
            _append_block(cursor, f"{change.value} {text}", block_format, text_format)


def _append_block(cursor: QTextCursor, text: str, block_format: QTextBlockFormat, text_format: QTextCharFormat) -> None:
    if cursor.position():
        cursor.insertBlock()
    cursor.setBlockFormat(block_format)
    cursor.insertText(text, text_format)
