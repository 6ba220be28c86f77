"""Dialog that selects which label schemes of the records to train on."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from pressmark.known_schemes import KNOWN_SCHEMES
from pressmark.project import NO_SCHEME, scheme_choice
from pressmark.project.importing import ImportRequest
from pressmark.project.scheme_choice import SchemeOffer
from pressmark_app.gui.dialogs.base_dialog import BaseDialog
from pressmark_app.gui.widgets import basic, message_boxes


class LabelSchemeDialog(BaseDialog):
    """Lists the schemes of `offer` with check boxes. After `accepted`, `build_request` returns the choice."""

    def __init__(self, offer: SchemeOffer, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Label scheme"))
        self._offer = offer
        instructions = self.tr(
            "Your records carry labels of several kinds. Tick those that Pressmark should learn from: each becomes a "
            "scheme with its own categories and suggestions. What you have filed yourself stays."
        )
        self.scheme_tree = basic.with_accessible_name(QTreeWidget(), self.tr("Label schemes"))
        self.scheme_tree.setRootIsDecorated(False)
        self.scheme_tree.setHeaderLabels([self.tr("Scheme"), self.tr("MARC tag"), self.tr("Records")])
        self.scheme_tree.header().setStretchLastSection(False)
        self.scheme_tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.scheme_tree.setColumnHidden(1, KNOWN_SCHEMES.keys().isdisjoint(offer.record_counts))
        self.scheme_tree.headerItem().setTextAlignment(2, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.items_by_name = {name: self._add_item(name, count) for name, count in offer.record_counts.items()}
        self.pool_check_box = QCheckBox(self.tr("&Pool the ticked kinds in one list of categories"))
        self.pool_check_box.setChecked(offer.is_pooled)
        self.no_scheme_check_box = QCheckBox(self.tr("Use &none of the records' own labels"))
        self.no_scheme_check_box.setChecked(offer.selected_names == (NO_SCHEME,))
        self.hint_label = message_boxes.create_label(muted=True)
        self.apply_button = self.add_primary_button(self.tr("Apply"), self.accept)
        self.body.addWidget(message_boxes.create_label(instructions))
        for widget in (self.scheme_tree, self.pool_check_box, self.no_scheme_check_box, self.hint_label):
            self.body.addWidget(widget)
        for signal in (self.scheme_tree.itemChanged, self.pool_check_box.toggled, self.no_scheme_check_box.toggled):
            signal.connect(self._update_controls)
        self._update_controls()
        self.resize_to_text(80, 28)

    def build_request(self) -> ImportRequest:
        return scheme_choice.build_request(self._offer, self._get_checked_names(), self.pool_check_box.isChecked())

    def _add_item(self, name: str, record_count: int) -> QTreeWidgetItem:
        known_scheme, is_reserved = KNOWN_SCHEMES.get(name), name in self._offer.reserved_names
        title, marc_tag = (f"{known_scheme.title} ({name})", known_scheme.marc_tag) if known_scheme else (name, "")
        item = QTreeWidgetItem(self.scheme_tree, [title, marc_tag, f"{record_count:,}"])
        is_checked = is_reserved or name in self._offer.selected_names
        item.setCheckState(0, Qt.CheckState.Checked if is_checked else Qt.CheckState.Unchecked)
        item.setTextAlignment(2, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        item.setDisabled(is_reserved)
        if is_reserved:
            item.setToolTip(0, message_boxes.format_tooltip(self.tr("This is another scheme of the project.")))
        return item

    def _get_checked_names(self) -> list[str]:
        if self.no_scheme_check_box.isChecked():
            return [NO_SCHEME]
        return [
            name
            for name, item in self.items_by_name.items()
            if item.checkState(0) == Qt.CheckState.Checked and name not in self._offer.reserved_names
        ]

    def _update_controls(self) -> None:
        names = self._get_checked_names()
        self.scheme_tree.setDisabled(self.no_scheme_check_box.isChecked())
        self.pool_check_box.setEnabled(len(names) > 1)
        # Automatic selection could choose the labels of another scheme of the project.
        self.apply_button.setEnabled(bool(names) or not self._offer.reserved_names)
        hint = ""
        if len(names) > 1:
            template = (
                self.tr("One list: {names}.") if self.pool_check_box.isChecked() else self.tr("Schemes: {names}.")
            )
            hint = template.format(names=", ".join(names))
        elif not names and not self._offer.reserved_names:
            hint = self.tr("With none ticked, Pressmark takes the kind that suits the taxonomy best.")
        self.hint_label.setText(hint)
