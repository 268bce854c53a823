"""Find an editor by name."""

from ..engine.errors import BadInput, suggest
from ..engine.text import quoted
from .base import Editor, EditorSpec
from .controls import GuidedClimb, RandomClimb
from .earn.editor import Earn
from .llm.settings import LlmSettings, checked_settings
from .mend.editor import Mend
from .names import BUILT_IN
from .outside import import_editor, own_editor
from .projection import Projection
from .surface.search import Surface
from .tree import Tree
lazy from .llm.editor import llm_editor

_LOCAL: dict[str, type[Editor]] = {
    "earn": Earn,
    "mend": Mend,
    "projection": Projection,
    "tree": Tree,
    "random": RandomClimb,
    "guided": GuidedClimb,
    "surface": Surface,
}


def find_editor(
    editor: str | type[Editor] | EditorSpec, llm: LlmSettings | None = None
) -> EditorSpec:
    """Find a built-in editor by name, import `package.module:Class`, or wrap a class.

    Never pass a name that came from a session file, since importing a module runs it.
    """
    if isinstance(editor, EditorSpec):
        return editor
    if not isinstance(editor, str):
        return own_editor(editor)
    if ":" in editor:
        return import_editor(editor)
    name = editor.strip().lower()
    if name == "llm":
        return llm_editor(checked_settings(llm))
    if name not in _LOCAL:
        raise BadInput(f"unknown editor {quoted(editor)}. {suggest(name, BUILT_IN)}")
    return EditorSpec(name, _LOCAL[name], _LOCAL[name].budget, _LOCAL[name].restarts)
