"""The commands that work on session files."""

import sys
from argparse import Namespace
from dataclasses import fields
from pathlib import Path

from rich.text import Text

from ...editors.base import EditorSpec
from ...editors.view_data import step_data
from ...engine import limits
from ...engine.errors import BadInput, RepairError
from ...engine.shell import shell_words
from ...engine.text import plain, plural, read_text
from ...sessions.export.documents import dumps, session_document, view_document
from ...sessions.export.session_report import audit_report
from ...sessions.session import Session
from ...sessions.store.paths import session_files
from ...sessions.summary import assumed_text, grid_notes, refit_text, standing
from ..render.view import PrintedView, report_table, step_line
from .arguments import has_setup
from .errors import complain
from .money import print_money, show_money, tell_priced_step, total_and_changes
from .output import note, progress, say, say_report, tell
lazy from ...editors.llm.prompt import build_prompt
lazy from ...editors.llm.template import read_template
lazy from ...sessions.export.write import default_name, export
lazy from ...sessions.follow_up import carry_on
lazy from ...sessions.replay import replay
lazy from ...sessions.setup import Setup, new_session

JSON_HISTORY = 20


def start_session(args: Namespace, path: Path | None, editor: EditorSpec | None = None) -> Session:
    given = {field.name: getattr(args, field.name) for field in fields(Setup)}
    setup = Setup(**{name: value for name, value in given.items() if value is not None})
    shuffled, named = bool(editor and args.shuffled), getattr(args, "editor", None)
    session = new_session(path, setup, editor=editor, shuffled=shuffled, first_editor=named)
    note_setup(session)
    return session


def note_setup(session: Session) -> None:
    for line in filter(
        None,
        (
            *grid_notes(session.conditions),
            assumed_text(session.conditions),
            refit_text(session.conditions),
        ),
    ):
        note(line)


def print_session(session: Session, *remarks: str, details: bool = False) -> None:
    """The audit's answer if there is one, then how the session stands, and the next command."""
    if session.conditions.goal == "revenue":
        print_money(session, *remarks, details=details)
        return
    path = shell_words(session.path)
    if not session.state.audited:
        say(standing(session), *remarks, f"Audit it, once: repair-console audit {path}")
        return
    after = [standing(session), *remarks]
    after += [] if details else [f"All the figures: repair-console audit {path} --details"]
    after.append(f"Why, and what next: repair-console explain {path}")
    say_report(audit_report(session), *after, details=details)


def _carried_on(args: Namespace) -> Session:
    if has_setup(Namespace(**vars(args) | {"seed": None, "budget": None})):
        raise BadInput("--from copies the set-up. Only --seed and --budget go with it.")
    fixes = args.fixes or 0
    return carry_on(args.audited, args.file, fixes=fixes, seed=args.seed, budget=args.budget)


def new_command(args: Namespace) -> None:
    if args.fixes is not None and not args.audited:
        raise BadInput("--fixes goes with --from FILE.")
    with _carried_on(args) if args.audited else start_session(args, args.file) as session:
        tell(args, session_document(session), f"Started {standing(session)}")


def show_command(args: Namespace) -> None:
    if not args.file and isinstance(args.prompt, str):  # show --prompt FILE
        args.file, args.prompt = Path(args.prompt), True
    if not args.file:
        raise BadInput("show needs a session FILE.")
    session = Session(args.file, write=False)
    if args.prompt:
        template = None if args.prompt is True else read_template(Path(args.prompt))
        prompt = build_prompt(session.view(), None, template)
        print(dumps({"prompt": prompt}) if args.json else prompt)
    elif args.json:
        print(dumps(view_document(session, JSON_HISTORY)))
    elif session.conditions.goal == "revenue":
        show_money(session)
    else:
        say(standing(session), "", PrintedView(session.view()))
        if conclusion := session.conclusion(as_stored=True):
            say("", f"Audited. {conclusion.headline} `audit` prints the whole result.")


def _patch_text(given: str) -> str:
    if given == "-":
        return sys.stdin.buffer.read(limits.INPUT_BYTES + 4).decode("utf-8-sig", "replace")
    return read_text(Path(given[1:])) if given.startswith("@") else given


def apply_command(args: Namespace) -> None:
    text = _patch_text(args.patch)
    with Session(args.file) as session:
        step = session.apply(text, who=args.name, origin="agent", if_better=args.if_better)
    state = session.state
    assert step.candidate
    after = {"current": state.current, "budget_left": state.budget_left}
    document = step_data(step, session.axes) | after | {"evaluations": state.evaluations}
    if session.conditions.goal == "revenue":
        tell_priced_step(args, session, step, document)
        return
    report = report_table(step.candidate.report, session.axes, step.parent.report)
    lines = [step_line(step, session.axes)]
    if step.patch and step.patch.rationale and not text.lstrip().startswith(("{", "`")):
        lines.append(Text(plain(step.patch.rationale)))  # how a move was put onto the ladder
    if step.kept and step.candidate.report.mismatch > step.parent.report.mismatch:
        undo = f"repair-console undo {shell_words(session.path)}"
        lines.append(Text(plain(f"That made it worse. To go back: {undo}"), "bold"))
    if not step.kept:
        discarded = "Your table is unchanged. The regions below are those of the discarded table."
        lines.append(Text(discarded, "bold"))
    tell(args, document, *lines, "", report, "", standing(session))


def undo_command(args: Namespace) -> None:
    with Session(args.file) as session:
        session.decide("undo", who=args.name)
    if session.conditions.goal == "revenue" and not args.json:
        say(*total_and_changes(session))
    else:
        tell(args, session_document(session), standing(session))


def replay_command(args: Namespace) -> int:
    status, documents = 0, []
    for path in session_files(args.files):
        try:
            with progress() as meter:
                done = replay(path, lambda line: meter("lines", line, None))
        except RepairError as error:
            status = max(status, complain(error))
            documents.append({"path": str(path), "ok": False, "error": str(error)})
            continue
        documents.append({"path": str(path), "ok": True, **vars(done)})
        if not args.json:
            audit = "and the audit agree" if done.audited else "agree; it is not audited"
            say(f"{path}: ok, {plural(done.evaluations, 'evaluation')} {audit}.")
    if args.json:
        print(dumps(documents[0] if len(documents) == 1 else documents))
    return status


def export_command(args: Namespace) -> None:
    names = ("steps", "changes", "episodes", "figure", "baseline", "count_unplayed")
    flags = {name: getattr(args, name) for name in names}
    target = args.to or _default_target(args.files, flags)
    notes = export(args.files, target, overwrite=args.force, **flags)
    tell(args, {"path": str(target), "notes": notes}, f"Wrote {target}", *notes)


def _default_target(files: list[Path], flags: dict[str, object]) -> Path:
    paths = session_files(files)
    if len(paths) > 1 or any(flags.values()):
        raise BadInput("say where to write it with --to FILE. Only a rate grid has a default name.")
    return Path(default_name(Session(paths[0], write=False)))
