import io
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from repair_console.audit.metrics import METRICS
from repair_console.sessions.store.paths import data_folder
from support.models import GRIDS, ROOT
from support.terminal import PROGRAM

FOLDERS = ("engine", "editors", "audit", "sessions", "tui")


def process(*words, **options):
    return subprocess.run([PROGRAM, *words], capture_output=True, text=True, **options)


def test_run_and_audit_print_the_agreed_document(cli):
    result = cli("run --editor tree --seed 0 --audit --json").json
    expected = {"scenario": "paper", "seed": 0, "episodes": 5000, "editors": ["tree"]}
    assert result.items() >= (expected | {"evaluations": 500}).items()
    assert {"candidate", "table", "verdict", "misleading_alignment"} <= result.keys()
    for side in ("metrics", "start", "projection"):
        assert result[side].keys() == METRICS.keys()
        assert all(metric.keys() == {"value", "low", "high"} for metric in result[side].values())
    (path,) = data_folder().iterdir()
    assert cli("audit --json", path).json == result
    assert result["verdict"].upper() in cli("audit", path).out


@pytest.mark.parametrize(
    "setup",
    ["--editor tree", f"--editor surface --scenario {GRIDS}/city.toml --start {GRIDS}/city.csv"],
)
@pytest.mark.usefixtures("small_samples")
def test_run_and_audit_are_short_and_lead_with_the_answer(cli, monkeypatch, setup):
    monkeypatch.setenv("COLUMNS", "80")
    for command in (f"run {setup} --seed 0 --audit --out a.jsonl", "audit a.jsonl"):
        lines = cli(command).out.splitlines()
        assert len(lines) <= 30 and " earns " in lines[1]
        assert lines[-1].endswith("repair-console explain a.jsonl")
    assert "Reference D1" in cli("audit a.jsonl --details").out


def test_an_outside_agent_works_through_show_and_apply(cli, monkeypatch):
    path = "dossier d'été/ma séance.jsonl"
    assert cli("new --seed 1 --budget 3 --cell-traffic", path).status == 0
    Path("patch.json").write_text('\ufeff{"edits": [{"market": [0, 0], "shift": -3}]}')
    assert cli("apply --json --as bot", path, "@patch.json").json["kept"]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"market normal -2\r\n")))
    assert "better, kept" in cli("apply", path, "-").out
    assert cli("apply --if-better --json", path, "+3").json["current"] == 2
    view = cli("show --json", path).json
    assert (view["table"][0][0], view["budget_left"], len(view["regions"])) == ([0, 1, 3], 0, 12)
    assert [step["who"] for step in view["history"]] == ["bot", "agent", "agent"]
    text = " ".join(cli("show", path).out.split())
    assert "0 is usually out of reach" in text and "Visits, weak" in text
    assert cli("apply", path, "-1").refused(1, "budget")
    assert cli("audit --candidate 1 --json", path).json["selected"] == 2
    assert cli("audit --candidate 2", path).refused(1, "locked on table #1")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("apply a.jsonl +9", "shift"),
        ("apply a.jsonl @missing", "cannot read missing"),
        ("show missing.jsonl", "No such file"),
        ("show .", "not a session"),
        ("new a.jsonl", "never overwritten"),
        ("run --editor tree --out a.jsonl", "never overwritten"),
        ("export a.jsonl --to a.jsonl --force", "must end in"),
        ("scenario --out a.jsonl", "never overwritten"),
        ("scenario missing.toml", "use --out"),
        ("audit a.jsonl --candidate 5", "no candidate 5"),
        ("audit a.jsonl --candidate best", "invalid candidate"),
        ("run", "--editor"),
        ("run --editor tre", "Did you mean tree"),
        ("run --editor llm", "No LLM is set up"),
        ("run --editor tree --shuffled --cell-traffic", "cannot go with"),
        ("run --editor tree --scenario papr", "unknown scenario"),
        ("run --editor tree --seed -1", "seed"),
        ("run --resume a.jsonl", "no run to resume"),
        ("run --resume a.jsonl --seed 0", "keeps the session's"),
        ("study --out s --seeds 0", "--seeds"),
        ("frobnicate", "invalid choice"),
        ("open missing.jsonl", "no session"),
    ],
)
def test_bad_input_is_a_short_error_and_changes_nothing(cli, command, words):
    cli("new a.jsonl")
    saved = Path("a.jsonl").read_bytes()
    assert cli(command).refused(2, words)
    assert [path.read_bytes() for path in Path().rglob("*") if path.is_file()] == [saved]


def test_a_patch_that_made_things_worse_says_how_to_undo_it(cli):
    cli("new a.jsonl --seed 1")
    assert "undo" not in cli("apply a.jsonl -2").out
    assert "To go back: repair-console undo a.jsonl" in cli("apply a.jsonl +5").out
    assert cli("undo a.jsonl --json").json["candidate"] == 1


def test_blind_is_never_checked(cli):
    assert cli("scenario blind").refused(1, "hidden")


def test_help_and_show_import_nothing_slow(cli):
    cli("run --editor tree --audit --out a.jsonl")
    for words in (["--help"], ["show", "a.jsonl"], ["show", "a.jsonl", "--prompt"]):
        done = process(*words, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
        imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert done.returncode == 0 and "argparse" in imported
        assert not imported & {"numba", "textual", "openai", "scipy"}


def test_a_closed_pipe_and_a_missing_terminal(cli):
    cli("new a.jsonl")
    reader, writer = os.pipe()
    os.close(reader)
    for flags in ([], ["--json"]):
        done = subprocess.run([PROGRAM, "show", "a.jsonl", *flags], stdout=writer, stderr=-1)
        assert (done.returncode, done.stderr) == (141, b"")
    done = process("open", "a.jsonl", stdin=subprocess.DEVNULL)
    assert done.returncode == 1 and "needs a terminal" in done.stderr


def test_a_run_that_fills_the_disk_resumes_to_the_same_end(cli):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    done = process("run", "--editor", "tree", "--seed", "1", "--out", "a", preexec_fn=small_disk)
    assert done.returncode == 1 and "cannot write a" in done.stderr
    resumed, whole = cli("run --resume a --json"), cli("run --editor tree --seed 1 --json")
    assert resumed.json["table"] == whole.json["table"]


HOTEL = "[hotel]\nrooms = {}\ndays = {}\nprices = {}\n"
LARGEST = HOTEL.format(5000, 730, list(range(1, 25)))
PAST_A_LIMIT = {
    "hotel.rooms": HOTEL.format(5001, 30, [1, 2]),
    "hotel.days": HOTEL.format(50, 731, [1, 2]),
    "hotel.prices": HOTEL.format(50, 30, list(range(1, 26))),
    "markets": LARGEST + "".join(f"[[markets]]\nname='m{n}'\n" for n in range(10)),
    "table.time_bands": LARGEST + "[table]\ntime_bands=730\noccupancy_bands=5000",
    "episodes.held_out": LARGEST + "[episodes]\nheld_out=10000001",
    "episodes.training": LARGEST + "[episodes]\ntraining=10000000",
    "regions.time": LARGEST + "[table]\ntime_bands=700\n[regions]\ntime=700\noccupancy=10",
    "the budget": LARGEST + "[table]\ntime_bands=730",
    "1 MB": LARGEST + "#" * 1_000_000,
}


def test_each_limit_is_refused_under_a_cap_on_memory_before_any_simulation():
    commands = [["--budget", "1000001"], ["--start", "bomb.xlsx"], ["--start", "/dev/zero"]]
    for number, text in enumerate(PAST_A_LIMIT.values()):
        Path(f"{number}.toml").write_text(text)
        commands.append(["--scenario", f"{number}.toml", "--budget", "1000000"])
    with zipfile.ZipFile("bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as bomb:
        bomb.writestr("xl/sharedStrings.xml", bytes(30_000_000))
    script = f"""
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))
from repair_console.tui.cli.main import main
assert {{main(["new", "a.jsonl", *flags]) for flags in {commands}}} == {{2}}
assert "numba" not in sys.modules"""
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each reserves address space
    done = subprocess.run([sys.executable, "-c", script], stderr=-1, text=True, env=one_thread)
    assert done.returncode == 0, done.stderr
    causes = ("1,000,000", "20 MB", "1 MB", *PAST_A_LIMIT)
    for cause, error in zip(causes, done.stderr.splitlines(), strict=True):
        assert cause in error


def test_a_wheel_runs_from_a_read_only_install_with_nowhere_to_cache(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pyc*"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    package = site / "repair_console"
    shipped = {path.relative_to(package) for path in package.rglob("*.*")}
    assert shipped == {p.relative_to(source) for f in FOLDERS for p in (source / f).rglob("*.*")}
    # A file in place of each cache folder stops even root from writing there.
    for module in list(package.rglob("__init__.py")):
        module.with_name("__pycache__").touch()
    blocked = str(package / "engine/__pycache__/cache")
    environment = {"PYTHONPATH": str(site), "HOME": blocked, "XDG_CACHE_HOME": blocked}
    script = (
        "import sys; from repair_console.tui.cli import main as cli;"
        f"assert cli.__file__.startswith({str(site)!r}); sys.exit(cli.main())"
    )
    words = ["run", "--editor", "tree", "--budget", "8", "--audit", "--json", "--out", "a.jsonl"]
    done = subprocess.run([sys.executable, "-c", script, *words], env=environment, stdout=-1)
    assert json.loads(done.stdout)["evaluations"] == 8


def test_a_read_only_folder(cli):
    Path("locked").mkdir()
    cli("run --editor projection --audit --out locked/done.jsonl")
    cli("new locked/open.jsonl")
    for path in (*Path("locked").iterdir(), Path("locked")):
        path.chmod(0o555)
    # Root ignores permissions, unless it gives that power up.
    plain_user = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    for words, status in (
        ("new locked/b.jsonl", 1),
        ("apply locked/open.jsonl -1", 1),
        ("audit locked/done.jsonl", 0),
    ):
        done = subprocess.run(
            [*plain_user, PROGRAM, *words.split()], capture_output=True, text=True
        )
        assert (done.returncode, "Permission denied" in done.stderr) == (status, bool(status))
    Path("locked").chmod(0o755)


@pytest.mark.parametrize("words", ["open", "scenario", "serve", "run --scenario", "show"])
@pytest.mark.parametrize("name", ["loop/hotel", "loop/hotel.toml"])
def test_a_path_that_cannot_be_reached_is_not_called_missing(cli, words, name):
    Path("loop").symlink_to("loop")  # Unlike a permission, this stops the root user too.
    assert cli(words, name).refused(2, f"cannot read {name}", "symbolic links")


def test_a_mistyped_scenario_is_named_even_if_no_editor_is(cli):
    assert cli("run --scenario hotle/hotel.toml").refused(2, "cannot read hotle/hotel.toml")
    assert cli("run --scenario papre").refused(2, 'unknown scenario "papre"')
