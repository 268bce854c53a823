"""The tools that an agent gets over MCP. What they say is built from the editor's view alone.

Some clients show a model only a result's text, and others only its data. So the data holds the
whole text, and beside it only figures that the text also gives, for a program to read.
"""

import json
import math
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

import msgspec
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from ...editors.instructions import time_limit
from ...editors.llm.evidence import RECENT_STEPS, mismatch_change, report_text
from ...editors.llm.money_evidence import money_words, outcome_text
from ...editors.llm.normalise import PatchNormaliser, has_edits
from ...editors.llm.prompt import TABLE_CELLS, agent_prompt
from ...editors.view import View
from ...engine.errors import BadInput, NotAllowed, PatchError, RepairError
from ...engine.model.axes import Axes
from ...engine.text import quoted
from ...engine.version import VERSION
from ..session import Session
from ..store.protocol import check_can_evaluate
from ..study.seat import CLOSED, FINISHED, Seat
lazy from ..likeness.simulation import Simulation

REPORT_TOKENS = 1_500

type Data = dict[str, Any]
type Answer = tuple[str, Data]
"""A tool's result, as text and as data."""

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
        "if_better": {"type": "boolean", "description": "Keep it only if it scores better."},
        "problem": _PROBLEM,
    },
    "next": {"problem": _PROBLEM},
}
_ABOUT = {
    "show": "Call this first. It gives the task, the table, the report and your budget, for free.",
    "apply": "Evaluate a patch and move the table to it. It costs one evaluation, unless refused.",
    "next": "Hand this problem in for good, and show the next. Call it after the last one too.",
}
# Many clients never read a server's instructions, so these say nothing that `show` does not.
_INSTRUCTIONS = "Repair a hotel's pricing table. Begin with `show`, which explains the task."
_KEEPING = "A patch is kept even if the mismatch rises, unless you set `if_better`."
_KEEPING_MONEY = "A patch is kept even if the gain falls, unless you set `if_better`."
_HANDING_IN = "When you have finished this problem, call `next`, even if it is the last one."
_SIMULATIONS: WeakValueDictionary[object, Simulation] = WeakValueDictionary()


class Refusal(Exception):
    """An error that was worded for the agent. Any other error's words may hold a path."""


class Player:
    """An agent at a seat, or at a single session. All players are served by one thread."""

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

    def _place(self) -> Answer:
        """Say which of the seat's problems is in hand."""
        if not (seat := self._seat):
            return "", {}
        where = {"problem": seat.problem, "problems": seat.problems, "done": False}
        return f"Problem {seat.problem} of {seat.problems}. ", where

    def _means_another(self, problem: object) -> bool:
        meant = _optional("problem", problem, int)
        return self._seat is not None and meant not in (None, self._seat.problem)

    def _finished(self) -> Answer:
        if self._seat and (debrief := self._seat.debrief):
            return f"{FINISHED}\n\n{debrief}", {"done": True, "debrief": debrief}
        return FINISHED, {"done": True}

    def show(self) -> Answer:
        if not (session := self._session()):
            return self._finished()
        view, (where, place), (left, spent) = session.view(), self._place(), _allowance(session)
        minutes = session.conditions.minutes
        keeping = _KEEPING_MONEY if view.earnings else _KEEPING
        closing = [keeping, minutes and time_limit(minutes), left, self._seat and _HANDING_IN]
        prompt, regions = agent_prompt(view, " ".join(part for part in closing if part))
        text = where + prompt
        return text, place | spent | {"prompt": text} | _figures(view, regions)

    def apply(self, patch: Any = None, if_better: object = None, problem: object = None) -> Answer:
        if not (session := self._session()):
            raise Refusal(FINISHED)
        where, place = self._place()
        if self._means_another(problem):
            raise Refusal(f"that is not the problem in hand. {where}")
        only_if_better = bool(_optional("if_better", if_better, bool))
        try:
            check_can_evaluate(session.state)
        except NotAllowed as error:
            raise Refusal(error) from None
        try:
            strict = _normalised(patch or "", session.axes)
            step = session.apply(strict, who=self._name, origin="agent", if_better=only_if_better)
        except PatchError as error:
            raise Refusal(error) from None
        assert step.candidate
        if gain := step.candidate.gain:
            left, spent = _allowance(session)
            text = f"{outcome_text(step)} The patched table's gain is {money_words(gain)}. {left}"
            return text, spent | {"kept": step.kept, "gain": round(gain.value), "report": text}
        before, after = step.parent.report.mismatch, step.candidate.report.mismatch
        outcome, subject = f"Kept: {mismatch_change(before, after)}.", "your current table"
        if not step.kept:
            outcome = f"Discarded: {mismatch_change(before, after)}. Your table is unchanged."
            subject = "the discarded table, not on yours"
        report, _ = report_text(step.candidate.report, session.axes, REPORT_TOKENS, subject)
        left, spent = _allowance(session)
        text = f"{where}{outcome} {left}\n{report}"
        figures = {"kept": step.kept, "mismatch_before": before, "mismatch": after}
        return text, place | spent | {"candidate": step.candidate.id, **figures, "report": text}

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
        return tools[tool](**arguments)


def _allowance(session: Session) -> Answer:
    """Say how many evaluations are used and left, and how much time."""
    state = session.state
    text = f"Evaluations used: {state.evaluations}."
    data: Data = {"evaluations": state.evaluations, "budget_left": state.budget_left}
    if state.budget_left is not None:
        text += f" Evaluations left: {state.budget_left}."
    if (seconds := state.seconds_left()) is not None:
        data["seconds_left"] = math.ceil(seconds)
        text += f" Seconds left: {data['seconds_left']}."
    return text, data


def _figures(view: View, regions: Sequence[int]) -> Data:
    """Repeat for a program what the prompt gives in full, rounded as it is there."""
    if gain := view.current.gain:
        small = view.axes.cells <= TABLE_CELLS
        return {"gain": round(gain.value), "table": view.current.table.tolist() if small else None}
    report = view.current.report

    def region(number: int) -> Data:
        row, (time, occupancy, market) = report.rows[number], view.axes.regions[number].spans
        gap = None if row.gap is None else round(row.gap, 1)
        spans = {"time": list(time), "occupancy": list(occupancy), "market": list(market)}
        return spans | {"part": round(row.part, 3), "gap": gap}

    return {
        "mismatch": report.mismatch,
        "table": view.current.table.tolist() if view.axes.cells <= TABLE_CELLS else None,
        "regions": [region(number) for number in regions],
        "history": [
            {"kept": step.kept, "mismatch": step.candidate and step.candidate.report.mismatch}
            for step in view.history[-RECENT_STEPS:]
        ],
    }


def _optional(name: str, value: object, kind: type[int] | type[bool]) -> int | None:
    """Read an optional argument. Clients send 1 as "1" or 1.0, true as "true", and none as null."""
    try:
        found: int | None = msgspec.convert(
            None if value == "" else value, kind | None, strict=False
        )
    except msgspec.ValidationError:
        wanted = "true or false" if kind is bool else "a whole number"
        raise Refusal(f"{name} must be {wanted}, not {quoted(value)}.") from None
    return found


def _normalised(patch: Any, axes: Axes) -> Any:
    """Overlook in a JSON patch what is overlooked in a model's reply, such as numbers in quotes."""
    written = patch
    if isinstance(patch, str):
        with suppress(ValueError, RecursionError):  # it is typed, or the strict reader says why not
            written = json.loads(patch)
    return PatchNormaliser(axes).patch(written) if has_edits(written) else patch


def _tool(name: str) -> types.Tool:
    schema = {
        "type": "object",
        "properties": _ARGUMENTS[name],
        "required": ["patch"] if name == "apply" else [],
    }
    hints = types.ToolAnnotations(read_only_hint=name == "show", open_world_hint=False)
    return types.Tool(name=name, description=_ABOUT[name], input_schema=schema, annotations=hints)


def _cause(error: Exception) -> str:
    """Explain an error without any of its own words."""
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
