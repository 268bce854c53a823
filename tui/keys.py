"""The one table of commands, behind the keys, the key bar, the palette and the help."""

from collections.abc import Mapping
from typing import NamedTuple

from ..engine.errors import BadInput, suggest
from ..engine.text import quoted


class Command(NamedTuple):
    id: str
    """The command's name under [keys] in the settings file, which is also the name of its action.
    """
    keys: str
    label: str
    help: str
    places: str
    """The screens where it works."""


EVERYWHERE = "everywhere"

COMMANDS = {
    row[0]: Command(*row)
    for row in (
        ("step", "s", "Step", "Ask the editor for one proposal", "workbench"),
        ("accept", "a", "Accept", "Move the table to the proposal", "workbench"),
        ("reject", "x", "Reject", "Bar the proposed table", "workbench"),
        ("edit", "e", "Edit", "Change the proposal before accepting it", "workbench"),
        ("run", "space", "Run", "Watch the editor run, or pause it", "workbench"),
        ("fast", "f", "Fast", "Run at full speed, or slow down again", "workbench"),
        ("editor", "E", "Editor", "Switch to another editor", "workbench"),
        ("patch", ":", "Patch", "Type a patch", "workbench seat"),
        ("raise", "+,=", "Raise", "Draft the selection one price up", "workbench seat"),
        ("lower", "-", "Lower", "Draft the selection one price down", "workbench seat"),
        ("evaluate", "enter", "Evaluate", "Evaluate the draft and accept it", "workbench seat"),
        (
            "discard",
            "escape",
            "Discard",
            "Drop the draft, or the selection and marks",
            "workbench seat",
        ),
        ("undo", "u", "Undo", "Go back to the table before", "workbench seat"),
        ("redo", "U,ctrl+r", "Redo", "Go forward again", "workbench seat"),
        (
            "archive",
            "h",
            "History",
            "Browse the history, and jump to any table in it",
            "workbench seat",
        ),
        ("inspect", "i", "Inspect", "Look closely at the cursor's region", "workbench seat"),
        (
            "region",
            "r",
            "Region",
            "Select the cursor's region, or its season",
            "workbench seat inspector",
        ),
        (
            "worst",
            "w",
            "Worst",
            "Go where a change is most needed, and then to the next such place",
            "workbench seat",
        ),
        ("before", "b", "Before", "Show regions before and after the last patch", "workbench seat"),
        ("traffic", "t", "Traffic", "Shade cells by visits, or switch that on", "workbench seat"),
        ("changes", "c", "Changes", "List the changes so far, and drop any", "workbench"),
        ("keep", "k", "Keep", "Keep the selection at its first prices, or free it", "workbench"),
        ("drop", "d,delete", "Drop", "Take back this change", "changes"),
        ("exchange", "v", "View", "Read the whole patch, prompt and reply", "workbench replay"),
        ("audit", "A", "Audit", "Lock a table and audit it, or see the result", "workbench"),
        ("replay", "R", "Replay", "Replay the session", "workbench result start"),
        ("export", "X", "Export", "Save a rate grid or a report", "workbench result compare"),
        ("sessions", "n", "Sessions", "Start or reopen another session", "workbench result"),
        ("hand_in", "N", "Next", "Hand this problem in, and go on to the next", "seat"),
        ("proceed", "enter", "Go on", "Accept the briefing, or begin the practice", "briefing"),
        ("left", "left", "Left", "Move the cursor left", "workbench seat result"),
        ("right", "right", "Right", "Move the cursor right", "workbench seat result"),
        ("up", "up", "Up", "Move the cursor up", "workbench seat result"),
        ("down", "down", "Down", "Move the cursor down", "workbench seat result"),
        ("select_left", "shift+left,H", "Select left", "Stretch the selection", "workbench seat"),
        (
            "select_right",
            "shift+right,L",
            "Select right",
            "Stretch the selection",
            "workbench seat",
        ),
        ("select_up", "shift+up,K", "Select up", "Stretch the selection", "workbench seat"),
        ("select_down", "shift+down,J", "Select down", "Stretch the selection", "workbench seat"),
        ("next_tab", "tab", "Next tab", "Go to the next tab", "result"),
        ("previous_tab", "shift+tab", "Previous tab", "Go to the tab before", "result"),
        ("carry", "N", "Go on", "On the fixes tab, start a session with those fixes", "result"),
        ("mark", "space", "Mark", "Mark a recent session for comparing", "start"),
        ("compare", "c", "Compare", "Compare the marked sessions", "start"),
        ("repair", "enter", "Repair", "Start a session on the fitted hotel", "fit"),
        ("forward", "right", "Forward", "Go one event forward", "replay inspector"),
        ("backward", "left", "Back", "Go one event back", "replay inspector"),
        ("play", "space", "Play", "Play, or pause", "replay"),
        ("skip", "pagedown,]", "Skip", "Seek a tenth forward", "replay"),
        ("rewind", "pageup,[", "Rewind", "Seek a tenth back", "replay"),
        ("first", "home", "First", "Seek to the start", "replay"),
        ("last", "end", "Last", "Seek to the end", "replay"),
        ("order", "o", "Order", "Sort by score, or by time", "archive"),
        (
            "close",
            "escape",
            "Close",
            "Close this",
            "dialog archive changes inspector result replay compare fit",
        ),
        ("help", "?,f1", "Help", "List every key", EVERYWHERE),
        ("palette", "ctrl+p", "Palette", "Find a command by name", EVERYWHERE),
        ("theme", "T", "Theme", "Switch between dark and light", EVERYWHERE),
        ("quit", "q,ctrl+q", "Quit", "Leave; everything is saved", EVERYWHERE),
    )
}

_SHOWN = {"left": "←", "right": "→", "up": "↑", "down": "↓", "escape": "esc"}


def commands_in(place: str) -> list[Command]:
    return [command for command in COMMANDS.values() if place in command.places.split()]


def keys_of(command: Command, remapped: Mapping[str, str]) -> list[str]:
    return remapped.get(command.id, command.keys).split(",")


def split_key(key: str) -> tuple[list[str], str]:
    """Split "ctrl+g" into its modifiers and its last key, which may be + itself."""
    *held, last = key[:-1].split("+")
    return held, last + key[-1:]


def key_label(key: str) -> str:
    held, last = split_key(key)
    return "+".join([*held, _SHOWN.get(last, last)])


def check_keys(remapped: Mapping[str, str]) -> dict[str, str]:
    """Return the remapped keys in their usual spelling. Refuse unknown ones, and clashes."""
    tidy = {}
    for name, keys in remapped.items():
        if name not in COMMANDS:
            raise BadInput(f"unknown key keys.{name}. {suggest(name, COMMANDS)}")
        tidy[name] = ",".join(_tidy_key(name, key.strip()) for key in keys.split(","))
    for place in {*command.places.split() for command in COMMANDS.values()}:
        taken = {"ctrl+c": "quit"}
        for command in commands_in(place) + commands_in(EVERYWHERE):
            for key in keys_of(command, tidy):
                if taken.setdefault(key, command.id) != command.id:
                    raise BadInput(
                        f"{quoted(key)} is the key of both {taken[key]} and {command.id}. "
                        "Give one of them another under [keys]."
                    )
    return tidy


_NAMED = (
    "space enter escape tab backspace delete insert home end pageup pagedown left right up down"
)


def _tidy_key(name: str, key: str) -> str:
    if len(key) == 1 and key.isprintable():
        return key
    modifiers, last = split_key(key.lower().replace(" ", ""))
    held = [name for name in ("ctrl", "alt", "shift") if name in modifiers]
    named = [*_NAMED.split(), "comma", *(f"f{number}" for number in range(1, 25))]
    if set(modifiers) == set(held) and (last in named or (held and len(last) == 1)):
        return last.upper() if held == ["shift"] and len(last) == 1 else "+".join([*held, last])
    raise BadInput(f'keys.{name}: {quoted(key)} is not a key. Write "g", "ctrl+g" or "f5".')
