"""The `run` command."""

from argparse import Namespace
from collections.abc import Iterator

from ...editors.base import EditorSpec
from ...editors.names import SUMMARIES, default_editor
from ...editors.registry import find_editor
from ...engine.errors import BadInput, NotAllowed, RepairError
from ...engine.shell import shell_words
from ...engine.text import plural
from ...sessions.export.documents import dumps, session_document
from ...sessions.run.loop import Run
from ...sessions.run.resume import turn_to_resume
from ...sessions.run.turns import REASONS, Outcome
from ...sessions.session import Session
from ...sessions.store.archive import Entry
from ...sessions.summary import dropped_options, usage
from ..settings import load_settings
from .arguments import has_setup
from .files import print_session, start_session
from .output import note, progress
lazy from ...engine.files.fitted_hotel import predates_reservations, remembers_grid
lazy from ...engine.files.names import BUILT_IN
lazy from ...engine.files.scenarios import load_scenario
lazy from ...sessions.setup import usual_goal


def run_command(args: Namespace) -> None:
    session, spec = _session_and_editor(args)
    with session:
        outcome = None
        if not (session.state.lock and args.audit):
            outcome = (
                _watch(Run(session, spec, shuffled=args.shuffled))
                if spec
                else _resume(session, args)
            )
        if args.audit:
            _audit(session, outcome)
    if args.json:
        stopped = {"stopped": outcome.reason} if outcome else {}
        print(dumps(session_document(session, whole=True) | stopped))
    else:
        print_session(session, *_remarks(session, outcome), details=args.details)


def _session_and_editor(args: Namespace) -> tuple[Session, EditorSpec | None]:
    """A resumed session has no editor yet, since that is read from the session itself."""
    if args.resume:
        if args.out or has_setup(args):
            raise BadInput(
                "--resume keeps the session's file and set-up: drop the flags for those."
            )
        return Session(args.resume), None
    spec = _editor(args.editor or _usual_editor(args), args)
    if args.budget is None and not args.like:
        args.budget = spec.budget
    return start_session(args, args.out, spec), spec


def _audit(session: Session, outcome: Outcome | None) -> None:
    if outcome and outcome.reason == "tokens":
        path = shell_words(session.path)
        raise NotAllowed(
            f"the token cap stopped the run ({usage(session.state)}), so it is not audited.\n"
            f"Go on with `run --resume {path}` and a higher --token-cap, or `audit {path}`."
        )
    with progress() as meter:
        session.audit(progress=lambda *work: meter("episodes", *work))


def _remarks(session: Session, outcome: Outcome | None) -> Iterator[str]:
    """Why the run stopped, what it cost, and which of its settings a server refused."""
    if outcome:
        spent = plural(outcome.evaluations, "evaluation")
        yield f"Stopped after {spent}: {REASONS[outcome.reason]}. {usage(session.state)}".rstrip()
    if dropped := dropped_options(session.state):
        yield f"Given up for this server or model: {', '.join(dropped)}."


def _usual_editor(args: Namespace) -> str:
    """The editor for a run that names none. Only a repair of a grid has a usual one."""
    goal = args.goal or usual_goal(args.scenario, args.like)
    own_grid = args.start or remembers_grid(args.scenario or "paper")
    if goal != "revenue" and not own_grid and args.scenario != "blind-damaged":
        if args.scenario not in (None, *BUILT_IN):
            if predates_reservations(args.scenario):
                raise BadInput(f"{args.scenario} has no reservations and no grid. Run fit again.")
            load_scenario(args.scenario)  # If this file is the trouble, its own error says so.
        raise BadInput(f"run needs --editor ({', '.join(SUMMARIES)}) or --resume FILE.")
    return default_editor(from_grid=True, goal=goal)


def _editor(name: str, args: Namespace) -> EditorSpec:
    if name.lower() == "llm":
        return find_editor(name, load_settings(vars(args)).llm)
    if args.restarts is not None:
        raise BadInput("--restarts is a setting of the llm editor only.")
    return find_editor(name)


def _resume(session: Session, args: Namespace) -> Outcome:
    next_turn = turn_to_resume(session, args.editor, shuffled=args.shuffled, restarts=args.restarts)
    if isinstance(next_turn, Outcome):
        return next_turn
    return _watch(Run(session, _editor(next_turn.editor, args), shuffled=next_turn.shuffled))


def _watch(run: Run) -> Outcome:
    state, turn = run.session.state, run.turn
    resume = f"repair-console run --resume {shell_words(run.session.path)}"
    note(f"Saving to {run.session.path}")
    if turn.endpoint:
        note(
            f"{turn.model} at {turn.endpoint}: at most {plural(run.most_calls, 'call')}, "
            "not counting retries of failed ones."
        )
    with progress() as meter:

        def seen(entry: Entry) -> None:
            if (
                entry.exchange
                or entry.memo
                or state.evaluations % 20 == 0
                or ":" in turn.editor
                or state.gain
            ):
                best = "" if state.gain else f"mismatch {state.curve[-1][1]:.3f} "
                detail = best + usage(state)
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
            raise type(error)(f"{error}\nResume with the same editor flags: {resume}") from None
