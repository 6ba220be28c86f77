"""Light and dark palettes, the style sheet, and icons that suit both palettes."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QPalette
from PySide6.QtWidgets import QApplication

from pressmark_resources import RESOURCE_DIRECTORY

ICON_DIRECTORY = RESOURCE_DIRECTORY / "icons"

_Role = QPalette.ColorRole
_PALETTE_COLORS = {  # light, dark
    _Role.Window: ("#f3f3f1", "#282b2f"),
    _Role.Base: ("#ffffff", "#1d1f22"),
    _Role.AlternateBase: ("#f8f8f6", "#222528"),
    _Role.Button: ("#f6f6f4", "#34383d"),
    _Role.WindowText: ("#1e2328", "#e4e7ea"),
    _Role.Text: ("#1e2328", "#e4e7ea"),
    _Role.ButtonText: ("#1e2328", "#e4e7ea"),
    _Role.PlaceholderText: ("#646d76", "#9aa3ac"),
    _Role.Highlight: ("#c9e3ef", "#29505f"),
    _Role.HighlightedText: ("#10181d", "#ffffff"),
    _Role.Accent: ("#1d7194", "#5cb3d4"),
    _Role.Link: ("#17688a", "#74c2e0"),
    _Role.LinkVisited: ("#17688a", "#74c2e0"),
    _Role.ToolTipBase: ("#ffffff", "#34383d"),
    _Role.ToolTipText: ("#1e2328", "#e4e7ea"),
    _Role.Light: ("#ffffff", "#454a50"),
    _Role.Midlight: ("#e7e7e4", "#34383d"),
    _Role.Mid: ("#d3d5d5", "#42474d"),
    _Role.Dark: ("#a9adb0", "#15171a"),
    _Role.Shadow: ("#7c8185", "#0b0c0e"),
}
_BUTTON_ICON_SIZES = (16, 20)
_DISABLED_TEXT_COLORS = ("#9ba1a7", "#6d747b")

_STYLE_SHEET = """
QToolBar { border: none; border-bottom: 1px solid palette(mid); padding: 3px 6px; spacing: 2px; }
QToolBar::separator { background: palette(mid); width: 1px; margin: 6px; }
QStatusBar { border-top: 1px solid palette(mid); }
QStatusBar::item { border: none; }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
QScrollBar { background: palette(window); border: none; }
QScrollBar:vertical { width: 12px; }
QScrollBar:horizontal { height: 12px; }
QScrollBar::handle { background: rgba(128, 134, 140, 130); border-radius: 3px; margin: 3px; }
QScrollBar::handle:vertical { min-height: 30px; }
QScrollBar::handle:horizontal { min-width: 30px; }
QScrollBar::handle:hover { background: palette(placeholder-text); }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QCheckBox::indicator, QRadioButton::indicator, QGroupBox::indicator, QAbstractItemView::indicator {
    width: 16px; height: 16px; image: url("ICONS/box-off.svg"); }
QCheckBox::indicator:checked, QGroupBox::indicator:checked, QAbstractItemView::indicator:checked {
    image: url("ICONS/box-on.svg"); }
QRadioButton::indicator { image: url("ICONS/radio-off.svg"); }
QRadioButton::indicator:checked { image: url("ICONS/radio-on.svg"); }
QSplitter#panes::handle { background: palette(mid); }
QProgressBar { border: none; border-radius: 3px; background: palette(mid); max-height: 6px; color: transparent; }
QProgressBar::chunk { border-radius: 3px; background: palette(accent); }
QToolButton#tab { border: none; border-bottom: 2px solid transparent; padding: 5px 12px; }
QToolButton#tab:hover, QToolButton#tab:focus { border-bottom-color: palette(mid); }
QToolButton#tab:checked { border-bottom-color: palette(accent); color: palette(link); }
QMenu { background: palette(base); border: 1px solid palette(mid); padding: 4px 0; }
QMenu::item { padding: 4px 22px 4px 12px; }
QMenu::item:selected { background: palette(highlight); color: palette(highlighted-text); }
QMenu::separator { height: 1px; background: palette(mid); margin: 4px 0; }
QMenu::icon, QMenu::indicator { left: 6px; width: 16px; height: 16px; }
QMenu::indicator:checked { image: url("ICONS/box-on.svg"); }
QMenu::indicator:unchecked { image: url("ICONS/box-off.svg"); }
QMenu::indicator:exclusive:checked { image: url("ICONS/radio-on.svg"); }
QMenu::indicator:exclusive:unchecked { image: url("ICONS/radio-off.svg"); }
QDialog#popup { border: 1px solid palette(placeholder-text); }
QFrame#banner { background: palette(highlight); border-radius: 5px; }
QFrame#dropZone { background: palette(base); border: 2px dashed palette(mid); border-radius: 12px; }
QFrame#dropZone[hovered="true"] { background: palette(highlight); border-color: palette(accent); }
QPushButton#primary { background: palette(accent); color: palette(base); border: 1px solid palette(accent);
    border-radius: 3px; padding: 4px 12px; font-weight: bold; }
QPushButton#primary:hover, QPushButton#primary:focus { border-color: palette(text); }
QPushButton#primary:disabled { background: palette(mid); border-color: palette(mid); color: palette(placeholder-text); }
"""


def apply_color_scheme(scheme: str) -> None:
    """Set the application's palette and style sheet; `scheme` is "light", "dark" or "system"."""
    application, hints = QApplication.instance(), QApplication.styleHints()
    assert isinstance(application, QApplication)
    schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
    hints.setColorScheme(schemes.get(scheme, Qt.ColorScheme.Unknown))  # affects the title bar and native dialogs
    is_dark = schemes.get(scheme, hints.colorScheme()) == Qt.ColorScheme.Dark
    palette = QPalette(QColor(_PALETTE_COLORS[_Role.Button][is_dark]), QColor(_PALETTE_COLORS[_Role.Window][is_dark]))
    for role, colors in _PALETTE_COLORS.items():
        palette.setColor(role, QColor(colors[is_dark]))
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(_DISABLED_TEXT_COLORS[is_dark]))
    application.setStyleSheet("")  # a style sheet caches the palette that was active when it was set
    application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet(_STYLE_SHEET.replace("ICONS", ICON_DIRECTORY.as_posix()))


@cache
def get_icon(name: str) -> QIcon:
    """Return the bundled icon `name`.svg, with translucent pixmaps for the disabled state."""
    icon = QIcon(str(ICON_DIRECTORY / f"{name}.svg"))
    # On a dark background, Qt's generated disabled icon is brighter than the enabled icon.
    for size in _BUTTON_ICON_SIZES:
        disabled_pixmap = icon.pixmap(size)
        with QPainter(disabled_pixmap) as painter:
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationIn)
            painter.fillRect(disabled_pixmap.rect(), QColor(0, 0, 0, 85))
        icon.addPixmap(disabled_pixmap, QIcon.Mode.Disabled)
    return icon


def scale_font(font: QFont, factor: float = 1, *, bold: bool = False) -> QFont:
    """Return a copy of `font` with its point size multiplied by `factor`."""
    font = QFont(font)
    font.setPointSizeF(font.pointSizeF() * factor)
    font.setBold(bold)
    return font
