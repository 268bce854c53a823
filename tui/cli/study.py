"""The `study` command."""

from argparse import Namespace
from pathlib import Path

from rich.text import Text

from ...editors.llm.settings import LlmSettings
from ...engine import limits
from ...engine.errors import BadInput
from ...engine.shell import shell_words
from ...engine.text import listed, plain, plural
from ...sessions.compare.result import as_document
from ...sessions.export.documents import dumps
from ...sessions.run.restart import most_proposals
from ...sessions.study.plan import EDITORS, Plan, plan_from_flags, read_plan
from ...sessions.study.runner import Standing, run_plan
from ..settings import load_settings
from .compare import print_comparison
from .output import note, progress, say


def _plan(args: Namespace) -> Plan:
    given = [flag for flag, value in vars(args).items() if value is not None]
    if not args.plan:
        editors = [name for word in args.editors or EDITORS for name in word.split(",") if name]
        first, count = args.seed or 0, 5 if args.seeds is None else args.seeds
        limits.check_range("--seeds", count, 1, limits.PROBLEMS)
        llm = load_settings(vars(args)).llm if "llm" in map(str.lower, editors) else None
        return plan_from_flags(
            args.scenario, range(first, first + count), editors, args.budget, llm
        )
    if clash := {"scenario", "seeds", "seed", "editors", "budget", "restarts"}.intersection(given):
        raise BadInput(f"--plan says what to run, so it goes with no --{min(clash)}.")
    usual = load_settings(vars(args)).llm
    plan = read_plan(args.plan, usual)
    for flag in set(LlmSettings.__struct_fields__).intersection(given):
        if all(getattr(arm.llm, flag) != getattr(usual, flag) for arm in plan.arms if arm.llm):
            raise BadInput(
                f"no arm would take --{flag.replace('_', '-')}. Change the plan instead."
            )
    return plan


def study_command(args: Namespace) -> None:
    plan = _plan(args)
    models = [most_proposals(arm.budget or 0, arm.llm.restarts) for arm in plan.arms if arm.llm]
    if models:
        note(f"The models make at most {plan.problems * sum(models):,} calls in all.")
    with progress() as meter:
        standing = run_plan(plan, args.out, jobs=args.jobs, cluster=args.cluster, progress=meter)
    comparison = standing.comparison
    if args.json:
        waiting = {"audited": False, "seats": standing.seats, "notes": standing.notes}
        print(dumps(as_document(comparison) if comparison else waiting))
    elif comparison:
        print_comparison(comparison, [args.out], details=args.details)
    else:
        _print_waiting(standing, plan.problems, args.out)


def _print_notes(notes: list[str]) -> None:
    say(*(Text(plain(f"! {line}"), "yellow") for line in notes))


def _print_waiting(standing: Standing, problems: int, folder: Path) -> None:
    where = shell_words(folder)
    say(f"{plural(standing.sessions, 'session')} in {folder}. Nothing is audited yet.")
    _print_notes(standing.notes)
    seats = [f"{seat} ({count} of {problems})" for seat, count in standing.seats.items()]
    done = sum(count == problems for count in standing.seats.values())
    say(
        f"{done} of {plural(len(seats), 'seat')} finished. Problems handed in: {listed(seats)}.",
        f"  For links and for agents:  repair-console serve {where}",
        f"  To play one in a terminal: repair-console open {where} --seat NAME",
        "  To see how far they are:   repeat this command",
        f"  When all have finished:    repair-console audit {where}",
    )
