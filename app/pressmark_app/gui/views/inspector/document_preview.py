"""A document's text, with the evidence words and the search terms highlighted."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from PySide6.QtCore import QEvent, QRegularExpression, QTimer, QUrl
from PySide6.QtGui import QColor, QTextBlockFormat, QTextCharFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import QFrame, QTextBrowser, QTextEdit

from pressmark.documents import DETAIL_FIELDS, NOTE_DETAIL, Document
from pressmark_app.gui.views.documents import display_text
from pressmark_app.gui.widgets import theme

_CHUNK_LENGTH = 12_000  # characters; laying out a whole book at once would block key presses
MAX_LEADING_DETAILS_LENGTH = 150  # longer extra details follow the text
MAX_HIGHLIGHT_COUNT = 400
# Translucent, so that they suit both the light and the dark palette.
_EVIDENCE_COLOR = QColor(240, 180, 40, 90)
_QUERY_COLOR = QColor(70, 170, 220, 90)
# Scripts that do not separate words with spaces.
_UNSPACED_SCRIPT = re.compile(r"[\u0e00-\u0eff\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af]")
_LINE_BREAK = re.compile(r"[\n\r\f\u2028\u2029]")
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n\s*|\n[ \t]+")


type _Paragraph = tuple[str, QTextCharFormat]


class DocumentPreview(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAcceptDrops(False)
        self.setTabChangesFocus(True)
        self.setAccessibleName(self.tr("Text of the document"))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.document().setDocumentMargin(12)
        self.document().setUndoRedoEnabled(False)
        self.anchorClicked.connect(self._start_appending)
        self._document: Document | None = None
        self._evidence_words: tuple[str, ...] = ()
        self._query = ""
        self._pending_paragraphs: Iterator[_Paragraph] = iter(())
        self._next_paragraph: _Paragraph | None = None
        self._append_timer = QTimer(self, interval=0)
        self._append_timer.timeout.connect(self._continue_appending)

    def show_document(self, document: Document | None, query: str = "") -> None:
        """Display the first chunk of `document`, and highlight the words of the search `query`."""
        if (document, query) != (self._document, self._query):
            self._document, self._query, self._evidence_words = document, query, ()
            self._render_document()

    def highlight_words(self, words: Iterable[str]) -> None:
        """Highlight the evidence `words` and the words of the query, with at most MAX_HIGHLIGHT_COUNT matches each."""
        self._evidence_words = tuple(words)
        evidence_pattern = "|".join(
            _build_pattern(word, whole_word=True) for word in sorted(self._evidence_words, key=len, reverse=True)
        )
        query_pattern = "|".join(_build_pattern(word, whole_word=False) for word in re.findall(r"\w+", self._query))
        self.setExtraSelections(
            [
                *self._find_highlights(evidence_pattern, _EVIDENCE_COLOR),
                *self._find_highlights(query_pattern, _QUERY_COLOR),
            ]
        )

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and getattr(self, "_document", None):
            self._render_document()

    def _render_document(self) -> None:
        self._append_timer.stop()
        self.setExtraSelections([])
        self.clear()
        if document := self._document:
            block_format = QTextBlockFormat()
            block_format.setBottomMargin(7)
            block_format.setLineHeight(112, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
            cursor = QTextCursor(self.document())
            cursor.setBlockFormat(block_format)
            source_line = Path(document.source).name
            if document.id != document.source:
                source_line = self.tr("Record {id} in {file}").format(id=document.id, file=source_line)
            cursor.insertText(source_line, self._create_text_format("muted"))
            self._pending_paragraphs = self._iterate_paragraphs(document)
            self._next_paragraph = next(self._pending_paragraphs)
            if self._append_chunk():
                self._insert_paragraphs([(self.tr("Show the whole text"), self._create_text_format("link"))])
            self.moveCursor(QTextCursor.MoveOperation.Start)
            self.highlight_words(self._evidence_words)

    def _iterate_paragraphs(self, document: Document) -> Iterator[_Paragraph]:
        details = [
            f"{display_text.get_column_title(name)} {value}" if name in ("shelfmark", "isbn") else value
            for name, value in document.details.items()
            if name in DETAIL_FIELDS
        ]
        yield document.title, self._create_text_format("title")
        yield "  ·  ".join(details), self._create_text_format("muted")
        extra_details = "  ·  ".join(f"{name}: {value}" for name, value in document.extra_details.items())
        extra_paragraphs = [(text, self._create_text_format("muted")) for text in _split_paragraphs(extra_details)]
        is_before_text = len(extra_details) <= MAX_LEADING_DETAILS_LENGTH
        yield from extra_paragraphs if is_before_text else ()
        if document.scan and document.scan.pending_pages:
            notice = self.tr("Pages that OCR has not read yet: {count}").format(count=len(document.scan.pending_pages))
            yield notice, self._create_text_format("muted")
        elif document.scan and not document.text:
            yield self.tr("No text was found in the picture."), self._create_text_format("muted")
        elif document.title and not document.text.strip():
            yield self.tr("This record has no text besides its title."), self._create_text_format("muted")
        plain_format = self._create_text_format("plain")
        body = document.text.removesuffix(document.extra_details.get(NOTE_DETAIL, ""))  # the note is a detail
        if document.scan:  # its title may be its first line
            body = body.removeprefix(f"{document.title}\n\n")
        yield from ((text, plain_format) for text in _split_paragraphs(body))
        yield from () if is_before_text else extra_paragraphs

    def _create_text_format(self, kind: str) -> QTextCharFormat:
        text_format = QTextCharFormat()
        if kind in ("title", "plain"):
            text_format.setFont(theme.scale_font(self.font(), 1.2 if kind == "title" else 1.06, bold=kind == "title"))
        else:
            text_format.setForeground(self.palette().link() if kind == "link" else self.palette().placeholderText())
        if kind == "link":
            text_format.setAnchor(True)
            text_format.setAnchorHref("all")
        return text_format

    def _append_chunk(self) -> bool:
        """Append about _CHUNK_LENGTH characters of pending paragraphs; return whether any remain."""
        chunk, length = [], 0
        while self._next_paragraph and length < _CHUNK_LENGTH:
            chunk.append(self._next_paragraph)
            length, self._next_paragraph = length + len(self._next_paragraph[0]), next(self._pending_paragraphs, None)
        self._insert_paragraphs(chunk)
        return self._next_paragraph is not None

    def _insert_paragraphs(self, paragraphs: list[_Paragraph]) -> None:
        """Insert `paragraphs` before the last block, which names the source file."""
        cursor = QTextCursor(self.document().lastBlock())
        cursor.beginEditBlock()
        for text, text_format in paragraphs:
            if text:
                cursor.insertText(text, text_format)
                cursor.insertBlock()
        cursor.endEditBlock()

    def _start_appending(self, _: QUrl) -> None:
        link_cursor = QTextCursor(self.document().lastBlock().previous())
        link_cursor.movePosition(QTextCursor.MoveOperation.NextBlock, QTextCursor.MoveMode.KeepAnchor)
        link_cursor.removeSelectedText()
        self._append_timer.start()

    def _continue_appending(self) -> None:
        if not self._append_chunk():
            self._append_timer.stop()
            self.highlight_words(self._evidence_words)

    def _find_highlights(self, pattern: str, color: QColor) -> list[QTextEdit.ExtraSelection]:
        highlights: list[QTextEdit.ExtraSelection] = []
        expression, cursor = QRegularExpression(f"(*UCP)(?i){pattern}"), QTextCursor(self.document())
        while pattern and len(highlights) < MAX_HIGHLIGHT_COUNT:
            cursor = self.document().find(expression, cursor, QTextDocument.FindFlag.FindCaseSensitively)
            # The last block names the source file and is not highlighted.
            if not cursor.hasSelection() or not cursor.block().next().isValid():
                break
            highlight = QTextEdit.ExtraSelection()
            highlight.cursor = cursor
            highlight.format.setBackground(color)
            highlights.append(highlight)
        return highlights


def _split_paragraphs(text: str) -> Iterator[str]:
    """Yield the paragraphs of `text`, with hard-wrapped lines joined.

    If `text` has no blank or indented lines, each line is a paragraph. A paragraph longer than _CHUNK_LENGTH / 2 is
    split at a space, because Qt lays out each paragraph in one blocking step.
    """
    text, start = text.strip(), 0
    separator = _PARAGRAPH_BREAK if _PARAGRAPH_BREAK.search(text) else _LINE_BREAK
    while start < len(text):
        limit = start + _CHUNK_LENGTH // 2
        if match := separator.search(text, start, limit):
            end = match.end()
        else:
            end = limit if limit >= len(text) else text.rfind(" ", start, limit) + 1 or limit
        yield " ".join(text[start:end].split())
        start = end


def _build_pattern(phrase: str, *, whole_word: bool) -> str:
    """Return a regular expression for `phrase` at the start of a word and, if `whole_word`, up to the end of one."""
    words = r"\W+".join(QRegularExpression.escape(word) for word in phrase.split())
    return words if _UNSPACED_SCRIPT.search(phrase) else rf"(?<!\w){words}" + r"(?!\w)" * whole_word
