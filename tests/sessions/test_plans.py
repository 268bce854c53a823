import json
import os
import shutil
from pathlib import Path

import pytest

from repair_console.sessions.api import Seat, Session, audit_study, compare, run_plan
from support.models import ROOT, events
from support.server import failure, varied

pytestmark = pytest.mark.usefixtures("small_samples")

HEAD = 'scenario = "blind"\nproblems = 2\nbudget = 3\n'
TREE = '[[arms]]\neditor = "tree"\n'


def plan(text, head=HEAD):
    Path("plan.toml").write_text(head + text)
    return "study --plan plan.toml --out s"


def model(server, name="model", more=""):
    settings = f'editor = "llm"\nbase_url = "{server.url}"\nmodel = "{name}"\n{more}\n'
    return f'[[arms]]\nname = "{name}"\n{settings}'


def files():
    return {path: path.read_bytes() for path in Path("s").rglob("*.jsonl")}


@pytest.mark.parametrize(
    ("scenario", "cause"),
    [("hotle.toml", "is no file beside it"), ("loop/hotel.toml", "symbolic links")],
)
def test_a_scenario_is_called_missing_only_if_it_is(cli, scenario, cause):
    Path("loop").symlink_to("loop")
    assert cli(plan(TREE, f'scenario = "{scenario}"\n')).refused(2, scenario, cause)


def test_a_scenario_that_is_a_pipe_is_refused_and_not_waited_on(cli):
    os.mkfifo("pipe")
    assert cli(plan(TREE, 'scenario = "pipe"\n')).refused(2, "is no file beside it")


def test_arms_get_equal_conditions_and_fresh_seeds(cli, server):
    found = cli(plan(model(server) + '[[arms]]\neditor = "random"') + " --json").json
    assert [(g["who"], g["problems"], g["evaluations"]) for g in found["groups"]] == [
        ("model", 2, 3),
        ("random", 2, 3),
    ]
    assert [note for note in found["notes"] if "Too small a budget" not in note] == []
    assert {events(path)[1]["restarts"] for path in files()} == {1}
    assert len({session["seed"] for session in found["sessions"]} - set(range(10**6))) == 2
    before = files()
    assert cli("study --plan plan.toml --out s --json").json == found
    assert (files(), len(server.requests)) == (before, 6)


def test_every_difference_is_shown_and_the_audit_uses_the_plans_regions(cli, server):
    arms = """
        [[arms]]
        editor = "constant"
        [[arms]]
        name = "fine"
        editor = "constant"
        regions = { time = 5, occupancy = 5 }
        cell_traffic = true
        [[arms]]
        editor = "tree"
        regions = [1, 2, 3]
        shuffled = true
        finalists = 1
        budget = 9
        restarts = 2
    """
    found = cli(plan(arms + model(server), "seeds = [4, 5]\nbudget = 2\n") + " --json").json
    for words in (
        "Budgets differ: 2 for constant, fine, model; 9 for tree.",
        "2×2×3 for constant, model; 5×5×3 for fine; 1×2×3 for tree.",
        "shown for fine",
        "1 for tree",
        "shuffled for tree",
        "Restarts differ: 2 for tree; 1 for model.",
    ):
        assert words in str(found["notes"])
    plain, fine, tree = (session["result"] for session in found["sessions"][:3])
    assert plain == fine and tree["projection"] == plain["projection"]
    assert len(cli("show s/problem-1/fine.jsonl --json").json["regions"]) == 75
    assert [session["seed"] for session in found["sessions"][::4]] == [4, 5]
    assert cli("replay s").out.count(": ok") == 8


def test_one_finalist_is_the_lowest_training_mismatch(cli):
    arms = '[[arms]]\neditor = "random"\nfinalists = 1\n'
    found = cli(plan(arms, "problems = 6\nseed = 3\nbudget = 400\n") + " --json").json
    assert [session["seed"] for session in found["sessions"]] == [3, 4, 5, 6, 7, 8]
    for session in found["sessions"]:
        state = Session(session["path"], write=False).state
        assert state.mismatch == state.curve[-1][1]


def test_a_model_with_no_valid_patch_scores_as_the_start_table(cli, server):
    server.default = "I would rather not."
    printed = cli(plan(model(server) + '[[arms]]\neditor = "constant"'))
    assert printed.status == 0 and "2 failed" in printed.out and "Failed to give" in printed.out
    failed, constant = compare("s").groups
    assert (failed.failed, failed.metrics) == (2, constant.metrics)


def test_the_token_cap_never_leads_to_a_silent_audit(cli, server):
    command = plan(model(server, more="token_cap = 100") + TREE)
    assert cli(command).refused(
        1, "model reached its token cap in 2 runs", "Nothing new is audited"
    )
    assert not any(b'"lock"' in data for data in files().values())
    shutil.copytree("s", "as-it-stands")
    assert "Stopped by the token cap" in cli("audit as-it-stands").out
    found = cli(plan(model(server, more="token_cap = 90000") + TREE) + " --json").json
    assert found["groups"][0]["evaluations"] == 3 and "token cap" not in str(found["notes"])
    flags = f"run --editor llm {server.flags} --token-cap 100 --audit --out a.jsonl"
    assert cli(flags).refused(1, "token cap stopped the run")
    assert not cli("show a.jsonl --json").json["locked"]


def test_a_failing_server_stops_its_arm_alone_and_a_mistyped_model_can_be_mended(cli, server):
    server.default = lambda r: failure(404, "no") if r.body["model"] == "typo" else varied(r)
    arms = model(server, "one").replace('model = "one"', 'model = "typo"') + model(server, "two")
    assert cli(plan(arms)).refused(1, "one stopped", "does not know the model typo")
    found = cli(plan(arms.replace("typo", "right")) + " --json").json
    assert [group["evaluations"] for group in found["groups"]] == [3, 3]
    assert [r.body["model"] for r in server.requests].count("two") == 6


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--model other", "another model: it was scripted"),
        ("--model other --seed 5", "another model"),
        ("--temperature 1", "another temperature"),
        ("--restarts 2", "another restarts"),
        ("--reply-tokens 99", "another reply_tokens"),
        ("--scenario blind --seed 5", "another scenario"),
    ],
)
def test_a_folder_takes_no_other_model_settings_or_scenario(cli, server, flags, words):
    command = f"study --out s --seeds 1 --budget 2 --editors llm {server.flags}"
    assert cli(command).status == 0
    before = files()
    assert cli(f"{command} {flags}").refused(2, words)
    assert cli(plan(TREE)).refused(2, "other flags or plan")
    assert files() == before


@pytest.mark.full_size
def test_a_study_of_the_first_release_is_resumed_and_checked(cli, server):
    shutil.copytree(ROOT / "tests/sessions/format-1-study", "s")
    before = files()
    command = "study --out s --seeds 2 --budget 4 --editors projection"
    assert cli(f"{command} --scenario blind").refused(2, "another scenario")
    assert cli(f"{command} --budget 5").refused(2, "another scenario or budget")
    found = cli(f"{command} --json").json
    assert [(g["who"], g["problems"]) for g in found["groups"]] == [
        ("start table", 2),
        ("projection", 2),
    ]
    assert cli(f"{command} llm {server.flags}").refused(2, "another model")
    assert before.items() <= files().items()


def test_a_plan_may_grow_openly_and_never_shrinks(cli):
    other = '[[arms]]\neditor = "random"\n'
    cli(plan(TREE + other))
    assert cli(plan(TREE)).refused(1, "drops nothing")
    assert cli(plan(TREE + other + '[[arms]]\neditor = "guided"')).refused(1, "already locked")
    assert cli(plan(TREE + other, "seeds = [1, 2]\nbudget = 3\n")).refused(2, "other seeds")
    assert "Problems were added" in cli(plan(TREE + other, HEAD.replace("2", "3"))).out
    assert compare("s").groups[0].problems == 3


def test_a_missing_added_or_reopened_session_is_reported_everywhere(cli):
    command = plan(TREE + '[[arms]]\neditor = "random"\n', HEAD.replace("2", "3"))
    cli(command)
    Path("s/problem-1/tree.jsonl").unlink()
    cli("run --editor tree --scenario blind --audit --out s/problem-1/extra.jsonl")
    reopened = Path("s/problem-2/random.jsonl")
    reopened.write_text("".join(reopened.read_text().splitlines(keepends=True)[:-4]))
    assert cli(f"apply {reopened} -1").status == 0
    crlf = Path("s/problem-3/tree.jsonl")
    crlf.write_bytes(crlf.read_bytes().replace(b"\n", b"\r\n"))
    for words in ("compare s", "audit s", command, "export s --to rows.csv"):
        printed = " ".join(cli(words).out.split())
        assert "Missing from the trial: problem-1/tree.jsonl." in printed
        assert "folder, and left out: problem-1/extra.jsonl." in printed
        assert "sealed, and left out: problem-2/random.jsonl." in printed
    assert len(compare("s").sessions) == 4
    assert not Session(reopened, write=False).state.lock
    assert "leaves out 2 of a trial's 6" in compare("s/problem-3").notes[0]
    Path("s/seals.log").unlink()
    assert "no seal in seals.log" in cli("audit s").out


def test_with_seats_nothing_is_audited_until_all_are_locked(cli):
    waiting = cli(plan(TREE + '[[arms]]\nname = "people"\nseats = ["One", "two"]') + " --json")
    assert waiting.json == {"audited": False, "seats": {"One": 0, "two": 0}, "notes": []}
    seeds = json.loads(Path("s/secrets.json").read_text())["seeds"]
    assert Path("s/secrets.json").stat().st_mode & 0o077 == 0
    assert not [s for s in seeds if str(s) in waiting.err + Path("s/manifest.json").read_text()]
    tree = "s/problem-1/tree.jsonl"
    for words in (f"audit {tree}", "audit s/problem-1", f"run --resume {tree} --audit"):
        assert cli(words).refused(1, "audited whole")
    assert cli(f"run --editor mend --like {tree} --audit").refused(1, "still open")
    assert cli("run --resume s/problem-1/people+One.jsonl --editor mend").refused(1, "by hand")
    assert cli("compare s").refused(1, "audit DIR")
    assert cli("audit s --candidate current").refused(2, "selector picks")
    with Seat("s", "one") as seat:
        seat.session().apply("-2")
        seat.hand_in()
        seat.session().apply("-1")
    assert cli("apply s/problem-1/people+One.jsonl -1").refused(1, "handed in")
    standing = cli("study --plan plan.toml --out s").out
    assert "Problems handed in: One (1 of 2), two (0 of 2)." in standing
    found = audit_study("s")
    assert [e.status for e in found.sessions] == ["", "", "unplayed", "", "unfinished", "unplayed"]
    assert [(g.who, g.sessions, g.problems) for g in found.groups] == [
        ("tree", 2, 2),
        ("people", 2, 2),
    ]
    lines = [event for path in files() for event in events(path)]
    locks, results = ([e["time"] for e in lines if e["event"] == k] for k in ("lock", "result"))
    assert max(locks) <= min(results)
    assert run_plan("plan.toml", "s").comparison.groups == found.groups


def test_a_seat_that_takes_back_its_evaluations_is_left_out(cli):
    cli(plan("[[arms]]\nseats = 2"))
    with Seat("s", "seats 1") as seat:
        seat.session().apply("-2")
        path = seat.session().path
    path.write_text(path.read_text().splitlines(keepends=True)[0])
    assert "left out: problem-1/seats+seats-1.jsonl" in audit_study("s").notes[0]


def test_a_shuffled_seat_sees_the_regions_in_another_order(cli):
    cli(plan('[[arms]]\nseats = ["a"]\n[[arms]]\nname = "b"\nseats = ["b"]\nshuffled = true'))
    with Seat("s", "a") as one, Seat("s", "b") as other:
        true, shuffled = (s.session().apply("-1").candidate.report.rows for s in (one, other))
    assert set(true) == set(shuffled)
    assert sum(a == b for a, b in zip(true, shuffled, strict=True)) <= 1


def test_paths_in_a_plan_are_relative_to_it(cli, server):
    shutil.copytree(ROOT / "docs/examples", "far")
    head = 'scenario = "harbour.toml"\nstart = "harbour-rates.csv"\nproblems = 1\nbudget = 1\n'
    arms = '[[arms]]\neditor = "LLM"\nprompt = "prompt.txt"\n'
    Path("far/plan.toml").write_text(f"{head}max_changes = 9\n{arms}")
    assert cli(f"study --plan far/plan.toml --out s {server.flags}").status == 0
    assert "Advice, worst" in server.requests[0].prompt and "9 changes" in server.requests[0].prompt


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no [[arms]]"),
        (f"budjet = 3\n{TREE}", "Did you mean budget"),
        (f"{TREE}temprature = 1", "arm 1: unknown key temprature. Did you mean temperature"),
        (f'{TREE}model = "m"', "llm editor only"),
        (f'{TREE}seats = ["a"]', "either an editor or seats"),
        ('[[arms]]\neditor = "three"', "Did you mean tree"),
        ('[[arms]]\neditor = "llm"', "No LLM is set up"),
        (TREE * 2, "two arms have the same name"),
        ('[[arms]]\nseats = ["a b", "A-b"]', "two seats have the same name"),
        ('[[arms]]\nseats = [".."]', "needs a letter"),
        (f"seeds = [1, 1]\n{TREE}", "2 different seeds"),
        (f'baseline = "three"\n{TREE}', "is no arm"),
        (f"{TREE}regions = [11, 2, 3]", "must not outnumber"),
        (f"{TREE}shuffled = true\ncell_traffic = true", "give it away"),
        (f'start = "none.csv"\n{TREE}', "none.csv"),
        (f"{TREE}finalists = 0", "finalists"),
        ("[[arms]]\nseats = 20000", "number of sessions"),
    ],
)
def test_a_bad_plan_is_refused_by_name_and_writes_nothing(cli, text, words):
    printed = cli(plan(text))
    assert printed.status == 2 and words in printed.err
    assert not Path("s").exists()


def test_names_in_any_script_get_plain_files_of_their_own(cli):
    assert cli(plan('[[arms]]\nname = "é"\nseats = ["一", "二", "e", "é", "../x"]')).status == 0
    assert len(files()) == 10 and all(str(path).isascii() for path in files())
    assert {path.parent.name for path in files()} == {"problem-1", "problem-2"}


def test_a_flag_that_a_plan_would_ignore_is_refused(cli, server):
    assert cli(plan(TREE) + " --budget 9").refused(2, "no --budget")
    assert cli(plan(model(server)) + " --model other").refused(2, "no arm would take --model")
