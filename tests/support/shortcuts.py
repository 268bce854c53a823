"""Fixtures that save time in tests which need a result, but do not judge its figures.

A test that checks how good a figure is, or checks its digits, must run at full size. In a
file that takes `small_samples`, mark it with `@pytest.mark.full_size`.
"""

from functools import lru_cache

import msgspec
import pytest
from textual._compositor import Compositor
from textual.css.stylesheet import Stylesheet

from repair_console.audit.explain import fixes as fix_search
from repair_console.audit.explain.explainer import explain_table
from repair_console.engine.files.scenarios import _Draft
from repair_console.engine.model.scenario import Episodes
from repair_console.engine.sim import simulator
from repair_console.sessions.likeness import simulation

FEW_EPISODES = Episodes(training=200, selection=200, held_out=400)
_explanations = {}


@pytest.fixture(scope="session", autouse=True)
def kept_simulators_and_draws():
    """The product keeps one simulator and no draws, but tests come back to the same few."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(simulation, "simulator_for", lru_cache(40)(simulator.Simulator))
        patch.setattr(simulator, "episode_words", lru_cache(100)(simulator.episode_words))
        yield


@pytest.fixture(scope="session", autouse=True)
def styles_parsed_once():
    """Each app would parse the same style sheets again as it starts."""
    parsed, parse = {}, Stylesheet._parse_rules

    def parse_once(sheet, *source, **options):
        key = (*source, *options.items(), *sheet._variables.items())
        if key not in parsed:
            parsed[key] = parse(sheet, *source, **options)
        return parsed[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Stylesheet, "_parse_rules", parse_once)
        yield


@pytest.fixture
def brief_searches(monkeypatch):
    """Give `mend` a coarser sketch and fewer moves, and the search for fixes less to try."""
    monkeypatch.setattr("repair_console.editors.mend.sketch.STEPS", 10)
    monkeypatch.setattr("repair_console.editors.mend.sketch.BLOCKS", 20)
    monkeypatch.setattr("repair_console.editors.mend.plan.MOVES", 900)
    monkeypatch.setattr(fix_search, "MOST_DAYS", 20_000)
    monkeypatch.setattr(fix_search, "SHIFTS", (1, -1))


@pytest.fixture
def small_samples(request, monkeypatch):
    """Give every new scenario few episodes and every audit few resamples, and search briefly.

    This holds only in the test's own process. An audit stored at full size will not replay.
    """
    if request.node.get_closest_marker("full_size"):
        return
    request.getfixturevalue("brief_searches")
    read_sections = _Draft.__init__

    def with_few_episodes(draft, *arguments):
        read_sections(draft, *arguments)
        counts = map(msgspec.structs.astuple, (draft._episodes, FEW_EPISODES))
        draft._episodes = Episodes(*map(min, *counts, strict=True))

    monkeypatch.setattr(_Draft, "__init__", with_few_episodes)
    monkeypatch.setattr("repair_console.audit.reference.EPISODES", 400)
    monkeypatch.setattr("repair_console.audit.intervals.RESAMPLES", 100)


@pytest.fixture
def painted_when_read(monkeypatch):
    """Paint a console's screen only when the test reads it, and not in the frames between.

    A test of what repainting leaves behind must not take this.
    """
    paint = Compositor.render_update

    def paint_only_screenshots(compositor, full=False, **options):
        return paint(compositor, full, **options) if full else compositor._dirty_regions.clear()

    monkeypatch.setattr(Compositor, "render_update", paint_only_screenshots)


@pytest.fixture
def shared_explanations(monkeypatch):
    """Work each explanation out once in a process, however many tests show it or export it."""

    def explain_once(hotel, seed, table, rules, fixes):
        limits = (rules.from_grid, rules.max_changes, rules.max_shift, fix_search.MOST_DAYS)
        arrays = map(bytes, (table, rules.start, *rules.bounds))
        key = (msgspec.json.encode(hotel.scenario), seed, fixes, limits, *arrays)
        if key not in _explanations:
            _explanations[key] = explain_table(hotel, seed, table, rules, fixes)
        return _explanations[key]

    monkeypatch.setattr(simulation, "explain_table", explain_once)
