"""The `run` command."""

import shlex
from argparse import Namespace

from ...editors.base import EditorSpec
from ...editors.names import SUMMARIES
from ...editors.registry import find_editor
from ...engine.errors import BadInput, NotAllowed, RepairError
from ...engine.text import one_line, plural
from ...sessions.export.documents import dumps, session_document
from ...sessions.run.loop import Run
from ...sessions.run.turns import REASONS, Outcome, outcome_of
from ...sessions.session import Session
from ...sessions.store.archive import Entry
from ...sessions.summary import usage
from ..settings import load_settings
from .arguments import has_setup
from .files import print_session, start_session
from .output import note, progress, say


def run_command(args: Namespace) -> None:
    if args.resume:
        if args.out or has_setup(args):
            raise BadInput(
                "--resume keeps the session's file and set-up: drop the flags for those."
            )
        session, spec = Session(args.resume), None
    elif args.editor:
        spec = _editor(args.editor, args)
        if args.budget is None and not args.like:
            args.budget = spec.budget
        session = start_session(args, args.out, spec)
    else:
        raise BadInput(f"run needs --editor ({', '.join(SUMMARIES)}) or --resume FILE.")
    with session:
        outcome = None
        if not (session.state.lock and args.audit):
            outcome = (
                _watch(Run(session, spec, shuffled=args.shuffled))
                if spec
                else _resume(session, args)
            )
        if args.audit:
            with progress() as meter:
                session.audit(progress=lambda *work: meter("episodes", *work))
    if args.json:
        print(dumps(session_document(session) | ({"stopped": outcome.reason} if outcome else {})))
        return
    if outcome:
        spent = plural(outcome.evaluations, "evaluation")
        say(f"Stopped after {spent}: {REASONS[outcome.reason]}. {usage(session.state)}".rstrip())
    print_session(session)
    if not args.audit:
        say(f"Audit it, once: repair-console audit {shlex.quote(str(session.path))}")


def _editor(name: str, args: Namespace) -> EditorSpec:
    if name.lower() == "llm":
        return find_editor(name, load_settings(vars(args)).llm)
    if args.restarts is not None:
        raise BadInput("--restarts is a setting of the llm editor only.")
    return find_editor(name)


def _resume(session: Session, args: Namespace) -> Outcome:
    """Finish the last turn. On a session with none under way, `--editor` starts one."""
    state = session.state
    state.check_open()
    turn = state.turn if state.turn and state.turn.budget else None
    if not turn:
        if not args.editor:
            raise BadInput(f"{session.path} has no run to resume. Start one with --editor.")
        return _watch(Run(session, _editor(args.editor, args), shuffled=args.shuffled))
    name = one_line(turn.editor)
    same = (args.editor or name).lower() == name.lower() and args.shuffled <= turn.shuffled
    if state.ended:
        if same:
            return outcome_of(state, state.ended.reason)
        return _watch(
            Run(session, _editor(args.editor or _built_in(name), args), shuffled=args.shuffled)
        )
    if not same or args.restarts not in (None, turn.restarts):
        shuffled = ", shuffled" * turn.shuffled
        raise NotAllowed(
            f"{session.path} is in the middle of a run of {name}{shuffled}, with "
            f"{plural(turn.restarts, 'restart')}. Resume it as it was."
        )
    spec = _editor(args.editor or _built_in(name), args)
    return _watch(Run(session, spec, shuffled=turn.shuffled))


def _built_in(name: str) -> str:
    if name not in SUMMARIES:
        raise NotAllowed(
            f"a session file never chooses a module to import. If you trust {name}, "
            "name it with --editor."
        )
    return name


def _watch(run: Run) -> Outcome:
    state, turn = run.session.state, run.turn
    resume = f"repair-console run --resume {shlex.quote(str(run.session.path))}"
    note(f"Saving to {run.session.path}")
    if turn.endpoint:
        note(
            f"{turn.model} at {turn.endpoint}: at most {plural(run.most_calls, 'call')}, "
            "not counting retries of failed ones."
        )
    with progress() as meter:

        def seen(entry: Entry) -> None:
            if entry.exchange or state.evaluations % 20 == 0 or ":" in turn.editor:
                detail = f"mismatch {state.curve[-1][1]:.3f} {usage(state)}"
                meter(turn.editor, state.evaluations, state.budget, detail)

        try:
            return run.watch(seen=seen)
        except KeyboardInterrupt:
            note(f"Resume with: {resume}")
            raise
        except RepairError as error:
            if cost := usage(state):
                note(cost)
            if state.ended:
                raise
            raise RepairError(f"{error}\nResume with the same editor flags: {resume}") from None
