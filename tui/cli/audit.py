"""The `audit` command."""

from argparse import Namespace
from contextlib import ExitStack

from ...engine.errors import BadInput
from ...sessions.export.documents import dumps, session_document
from ...sessions.joint_audit import audit_together, open_or_read
from ...sessions.session import Session
from ...sessions.store.paths import session_files
from ...sessions.store.study_folder import is_study
from .files import print_session
from .output import note, progress, say
lazy from ...sessions.study.closing import audit_study
lazy from .compare import print_comparison


def _audit_study(args: Namespace) -> None:
    if args.candidate is not None:
        raise BadInput("in a trial the selector picks for everyone, so it takes no --candidate.")
    with progress() as meter:
        comparison = audit_study(
            args.files[0], jobs=args.jobs, cluster=args.cluster, progress=meter
        )
    if args.json:
        sessions = (Session(audited.path, write=False) for audited in comparison.sessions)
        print(dumps([session_document(session, whole=True) for session in sessions]))
        for line in comparison.notes:
            note(line)
    else:
        print_comparison(comparison, args.files, details=args.details)


def audit_command(args: Namespace) -> None:
    if len(args.files) == 1 and is_study(args.files[0]):
        _audit_study(args)
        return
    if args.jobs is not None or args.cluster:
        raise BadInput("--jobs and --cluster go with one trial's folder.")
    paths = session_files(args.files)
    if len(paths) > 1 and isinstance(args.candidate, int):
        raise BadInput("a candidate's number belongs to one session. Use current, or one FILE.")
    with ExitStack() as stack:
        sessions = [stack.enter_context(open_or_read(path)) for path in paths]
        with progress() as meter:
            audit_together(sessions, args.candidate, lambda *work: meter("episodes", *work))
    if args.json:
        documents = [session_document(session, whole=True) for session in sessions]
        print(dumps(documents[0] if len(documents) == 1 else documents))
        return
    for number, session in enumerate(sessions):
        if number:
            say("")
        print_session(session, details=args.details)
