"""Turns menus and their commands into actions, and keeps them enabled and checked as they should be."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from app.drawing.icons import icon
from app.state.commands import Command
from app.window.commands.menus import MENUS, Item, Menu
from app.window.look.theme import Theme


class Actions(QObject):
    """An action is looked up by its command's name."""

    def __init__(self, window: QWidget, theme: Theme, commands: Mapping[str, Command]) -> None:
        super().__init__(window)
        self._window = window
        self._theme = theme
        self._commands = commands
        self._actions: dict[str, QAction] = {}
        self._icons: dict[QAction, str] = {}
        self.items: dict[str, Item] = {}
        self.menus: dict[str, QMenu] = {}
        self.top_menus = [self._build(menu) for menu in MENUS]
        theme.changed.connect(self._paint_icons)
        self._paint_icons()

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def popup(self, names: Sequence[str | None]) -> QMenu:
        menu = QMenu(self._window)
        for name in names:
            menu.addAction(self[name]) if name else menu.addSeparator()
        return menu

    def shortcuts(self) -> Mapping[str, list[tuple[str, str]]]:
        """For each menu's title, its commands that have keys."""
        titles = {action: self.items[name].title for name, action in self._actions.items() if action.shortcuts()}
        return {
            menu.title().replace("&", ""): [(titles[each], _spelt(each)) for each in menu.actions() if each in titles]
            for menu in self.menus.values()
        }

    def refresh(self) -> None:
        for name, action in self._actions.items():
            command = self._commands[name]
            action.setEnabled(bool(command.when()))
            if command.checked:
                action.setChecked(command.checked())

    def _build(self, table: Menu) -> QMenu:
        menu = self.menus[table.name] = QMenu(table.text, self._window)
        if table.icon:
            self._icons[menu.menuAction()] = table.icon
        for entry in table.entries:
            if isinstance(entry, Item):
                menu.addAction(self._action(entry))
            else:
                menu.addMenu(self._build(entry)) if entry else menu.addSeparator()
        return menu

    def _action(self, item: Item) -> QAction:
        command = self._commands[item.name]
        action = QAction(item.text, self._window, checkable=command.checked is not None)
        sequences: list[QKeySequence] = []
        for keys in item.keys if isinstance(item.keys, tuple) else (item.keys,):
            found = [QKeySequence(keys)] if isinstance(keys, str) else QKeySequence.keyBindings(keys)
            sequences += [sequence for sequence in found if sequence not in sequences]
        action.setShortcuts(sequences)
        action.setAutoRepeat(item.repeats)
        action.setToolTip((item.tip or item.title) + (f" ({_spelt(action)})" if sequences else ""))
        action.setStatusTip(item.tip)
        action.setIconText(item.short or item.title)
        action.setIconVisibleInMenu(command.checked is None)
        action.triggered.connect(lambda: self._run(command))
        self._window.addAction(action)
        self._actions[item.name] = action
        self.items[item.name] = item
        if item.icon:
            self._icons[action] = item.icon
        return action

    def _run(self, command: Command) -> None:
        command.run()
        self.refresh()

    def _paint_icons(self) -> None:
        for action, name in self._icons.items():
            action.setIcon(icon(name, self._theme.colours))


def _spelt(action: QAction) -> str:
    return action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
