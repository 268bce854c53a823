"""The tools that an agent gets. What they say is built from the editor's view alone."""

import sys
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import msgspec
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from ...editors.llm.evidence import report_text
from ...editors.llm.prompt import build_prompt
from ...editors.view_data import view_data
from ...engine.errors import BadInput, NotAllowed, PatchError, RepairError
from ...engine.text import quoted
from ...engine.validation import argument
from ...engine.version import VERSION
from ..session import Session
from ..store.protocol import check_can_evaluate
from ..study.seat import CLOSED, Seat

if TYPE_CHECKING:
    from ..likeness.simulation import Simulation

HISTORY = 3
REPORT_TOKENS = 1_500

Answer = tuple[str, dict[str, Any]]
"""Text for a model, and data for a program."""

_PROBLEM = {
    "type": "integer",
    "description": "Optional: the problem that you mean, so that a repeated call does no harm.",
}
_ARGUMENTS: dict[str, dict[str, Any]] = {
    "show": {},
    "apply": {
        "patch": {
            "anyOf": [{"type": "object"}, {"type": "string"}],
            "description": 'The JSON that `show` describes, or text like "time 0-4 market 0 -2".',
        },
        "if_better": {"type": "boolean", "description": "Keep it only if the mismatch falls."},
        "problem": _PROBLEM,
    },
    "next": {"problem": _PROBLEM},
}
_ABOUT = {
    "show": "The problem in hand: the task, the table, the report and your budget. It is free.",
    "apply": "Evaluate a patch and move the table to it. It costs one evaluation, unless refused.",
    "next": "Hand this problem in for good, and show the next. Call it after the last one too.",
}
_INSTRUCTIONS = (
    "Repair a hotel's pricing table so that it prices like a hidden benchmark. Begin with `show`. "
    "A selector will pick among your tables of lowest mismatch, so a bad try costs only itself."
)
_FINISHED: Answer = ("Every problem is handed in. Thank you.", {"done": True})
_SIMULATIONS: "WeakValueDictionary[object, Simulation]" = WeakValueDictionary()


class Refusal(Exception):
    """Its words were made for the agent. Those of other errors may hold a path."""


class Player:
    """Someone at a seat, or at a single session. All players stay on one thread."""

    def __init__(self, at: Seat | Session, name: str) -> None:
        self._at, self._name = at, name
        self._seat = at if isinstance(at, Seat) else None
        self._shared: Session | None = None

    @property
    def tools(self) -> list[str]:
        return [name for name in _ABOUT if self._seat or name != "next"]

    def _session(self) -> Session | None:
        if isinstance(self._at, Session):
            return self._at
        if self._at.closed:
            raise Refusal(CLOSED)
        if (session := self._at.session()) and session is not self._shared:
            session.share_simulation(_SIMULATIONS)
            session.prepare()
        self._shared = session
        return session

    def _standing(self) -> Answer:
        if not (seat := self._seat):
            return "", {}
        where = {"problem": seat.problem, "problems": seat.problems, "done": False}
        return f"Problem {seat.problem} of {seat.problems}. ", where

    def _means_another(self, problem: object) -> bool:
        here = self._seat and self._seat.problem
        return bool(here) and problem is not None and _typed("problem", problem, int) != here

    def show(self) -> Answer:
        if not (session := self._session()):
            return _FINISHED
        view, (where, data) = session.view(), self._standing()
        text = where + build_prompt(view)
        spent = {"evaluations": session.state.evaluations, "prompt": text}
        return text, data | spent | msgspec.to_builtins(view_data(view, HISTORY))

    def apply(self, patch: Any = None, if_better: object = False, problem: object = None) -> Answer:
        if not (session := self._session()):
            raise Refusal(_FINISHED[0])
        where, data = self._standing()
        if self._means_another(problem):
            raise Refusal(f"that is not the problem in hand. {where}")
        if_better = _typed("if_better", if_better, bool)
        try:
            check_can_evaluate(session.state)
        except NotAllowed as error:
            raise Refusal(error) from None
        try:
            step = session.apply(patch or "", who=self._name, origin="agent", if_better=if_better)
        except PatchError as error:
            raise Refusal(error) from None
        assert step.candidate
        before, report, state = step.parent.report.mismatch, step.candidate.report, session.state
        left = "" if state.budget_left is None else f" Evaluations left: {state.budget_left}."
        text = (
            f"{where}{'Kept' if step.kept else 'Discarded'}: mismatch {before:.3f}>"
            f"{report.mismatch:.3f}.{left}\n{report_text(report, session.axes, REPORT_TOKENS)}"
        )
        return text, data | {
            "candidate": step.candidate.id,
            "kept": step.kept,
            "mismatch_before": before,
            "mismatch": report.mismatch,
            "evaluations": state.evaluations,
            "budget_left": state.budget_left,
            "report": text,
        }

    def next(self, problem: object = None) -> Answer:
        assert self._seat
        if self._session() and not self._means_another(problem):
            self._seat.hand_in()
        return self.show()

    def call(self, tool: str, arguments: Mapping[str, Any]) -> Answer:
        if tool not in self.tools:
            raise Refusal(f"there is no tool {quoted(tool)}. There are: {', '.join(self.tools)}.")
        if unknown := arguments.keys() - _ARGUMENTS[tool].keys():
            raise Refusal(f"{tool} has no argument {quoted(min(unknown))}.")
        tools: dict[str, Callable[..., Answer]] = {
            "show": self.show,
            "apply": self.apply,
            "next": self.next,
        }
        return tools[tool](**{key: value for key, value in arguments.items() if value is not None})


def _typed(name: str, value: object, kind: type[Any]) -> Any:
    try:
        return argument(name, value, kind)
    except BadInput as error:
        raise Refusal(error) from None


def _tool(name: str) -> types.Tool:
    schema = {
        "type": "object",
        "properties": _ARGUMENTS[name],
        "required": ["patch"] if name == "apply" else [],
    }
    hints = types.ToolAnnotations(read_only_hint=name == "show", open_world_hint=False)
    return types.Tool(name=name, description=_ABOUT[name], input_schema=schema, annotations=hints)


def _cause(error: Exception) -> str:
    """In words that hold nothing of the error's own."""
    if isinstance(error, NotAllowed):
        return "it is open in another program, or locked"
    if isinstance(error, BadInput):
        return "its file is damaged; `repair-console replay` says where"
    return "its file cannot be written" if isinstance(error, RepairError | OSError) else "it failed"


def tool_server(player_of: Callable[[ServerRequestContext[Any]], Player]) -> Server[Any]:
    tools = {name: _tool(name) for name in _ABOUT}

    async def list_tools(context: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[tools[name] for name in player_of(context).tools])

    async def call_tool(
        context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        data = None
        try:
            text, data = player_of(context).call(call.name, call.arguments or {})
        except Refusal as refusal:
            text = f"Refused: {refusal}"
        except Exception as error:
            text = f"The session cannot be used now: {_cause(error)}."
            print(f"{text} ({type(error).__name__})", file=sys.stderr)
        content: list[types.ContentBlock] = [types.TextContent(type="text", text=text)]
        return types.CallToolResult(content=content, structured_content=data, is_error=data is None)

    return Server(
        "repair-console",
        version=VERSION,
        instructions=_INSTRUCTIONS,
        get_tool_input_schema=lambda name: tools[name].input_schema if name in tools else None,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
