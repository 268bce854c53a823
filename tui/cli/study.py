"""The `study` command."""

from argparse import Namespace

from rich.console import Console

from ...editors.llm.editor import BUDGET
from ...engine import limits
from ...sessions.export.documents import dumps
from ...sessions.export.tables import ranking_lines, study_table
from ...sessions.run.restart import most_proposals
from ...sessions.study.comparison import as_document
from ...sessions.study.runner import EDITORS, MOST_SEEDS, study
from ..render.tables import draw_table
from ..settings import load_settings
from .output import note, progress, say


def study_command(args: Namespace) -> None:
    editors = [name for word in args.editors or EDITORS for name in word.split(",") if name]
    limits.check_range("--seeds", args.seeds, 1, MOST_SEEDS)
    llm = load_settings(vars(args)).llm if "llm" in map(str.lower, editors) else None
    if llm:
        calls = 2 * args.seeds * most_proposals(args.budget or BUDGET, llm.restarts)
        note(f"The model and its shuffled twin make at most {calls:,} calls in all.")
    with progress() as meter:
        comparison = study(
            args.out,
            args.scenario,
            range(args.seed, args.seed + args.seeds),
            editors,
            args.budget,
            jobs=args.jobs,
            cluster=args.cluster,
            llm=llm,
            progress=meter,
        )
    if args.json:
        print(dumps(as_document(comparison)))
        return
    for piece in draw_table(study_table(comparison), Console().width):
        say(piece, "")
    say(*ranking_lines(comparison))
    if tokens := sum(entrant.tokens for entrant in comparison.sessions):
        say(f"The model used {tokens:,} tokens.")
    say(
        f"\n{len(comparison.sessions)} sessions are in {args.out}. "
        "`compare` and `export` take that folder."
    )
