"""Seats in headless Chromium. `make browser` runs these, and leaves pictures in build/browser."""

import asyncio
import os
import shutil
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.async_api import async_playwright, expect

from repair_console.sessions.api import Session, audit_study, run_plan
from support.agents import agent, call, serving
from support.models import ROOT, events
from support.tabs import Mirror, consoles

PICTURES = ROOT / "build/browser"
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
PLAN = '''
problems = 2
budget = 4
minutes = 30
briefing = """
We are comparing how people and programs repair a hotel's price table. It takes half an hour.

We record your patches and their times, under the name of your seat. You may stop at any moment.
"""
debrief = "Your completion code is <b>HOTEL-42</b>."

[[arms]]
name = "people"
seats = ["desk"]

[[arms]]
name = "agents"
seats = ["bot"]
'''


@pytest.fixture
async def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Chromium is not on the path."
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0  # its sandbox refuses to run as root
    async with async_playwright() as playwright:
        launched = await playwright.chromium.launch(
            executable_path=program, args=FLAGS, chromium_sandbox=not as_root
        )
        yield launched
        await launched.close()


class Participant:
    """A page, and a mirror of its terminal, since the page draws that on a canvas."""

    def __init__(self, page):
        self.page, self.screen, self.size = page, None, None
        self.requested, self.errors = [], []
        self._connected = asyncio.Event()
        page.set_default_timeout(180_000)
        page.on("websocket", self._mirror)
        page.on("request", lambda request: self.requested.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(error))

    @classmethod
    async def opening(cls, browser, link, width=1280, height=720):
        person = cls(await browser.new_page(viewport={"width": width, "height": height}))
        await person.connecting(person.page.goto(link))
        return person

    def _mirror(self, socket):
        query = parse_qs(urlsplit(socket.url).query)
        self.size = int(query["width"][0]), int(query["height"][0])
        self.screen = Mirror(*self.size)
        socket.on("framereceived", self.screen.receive)
        self._connected.set()

    async def connecting(self, action):
        """Do something that makes the page connect, and wait until it has."""
        self._connected.clear()
        await action
        await asyncio.wait_for(self._connected.wait(), 180)

    async def press(self, *keys, then):
        for key in keys:
            await self.page.keyboard.press(key)
        await self.screen.expect(then)

    async def point_at(self, words, right=0, down=0):
        """Move the mouse to the last place where `words` stand, or some cells from there."""
        await self.screen.expect(words)
        lines = self.screen.text().splitlines()
        row = max(number for number, line in enumerate(lines) if words in line)
        box = await self.page.locator(".xterm-screen").bounding_box()
        await self.page.mouse.move(
            box["x"] + (lines[row].index(words) + right + 0.5) * box["width"] / self.size[0],
            box["y"] + (row + down + 0.5) * box["height"] / self.size[1],
        )

    async def click(self, words, then, **offset):
        await self.point_at(words, **offset)
        await self.page.mouse.down()
        await self.page.mouse.up()
        await self.screen.expect(then)

    async def is_told(self, words):
        await expect(self.page.get_by_role("status")).to_contain_text(words, timeout=60_000)
        await expect(self.page.get_by_role("status")).to_be_visible()

    async def picture(self, name):
        await self.page.wait_for_timeout(300)
        await self.page.screenshot(path=PICTURES / f"{name}.png")


async def play_as_agent(seat):
    async with agent(seat) as client:
        for _ in range(2):
            await call(client, "apply", patch="market 0 -1")
            shown = await call(client, "next")
    assert shown["done"]


async def test_a_participant_plays_from_the_link_to_the_debrief_beside_an_agent(browser):
    Path("plan.toml").write_text(PLAN)
    run_plan("plan.toml", "trial")
    with serving("trial") as server:
        link = server.seats["desk"]["link"]
        bot = asyncio.create_task(play_as_agent(server.seats["bot"]))
        person = await Participant.opening(browser, link)
        await person.screen.expect("You may stop at any moment.")
        await person.picture("1-briefing")
        await person.click("I accept", then="Your task")
        await person.picture("2-task")
        await person.press("Enter", then="This is a practice")
        await person.picture("3-practice")
        await person.press("w", "-", "w", "-", then="extra edits are free")
        await person.picture("4-draft")
        await person.press("Enter", then="1/3")
        await person.press("?", then="Scroll")
        await person.picture("5-help")
        await person.press("Escape", then="N Next")
        await person.click("N Next", then="The practice ends here")
        await person.press("Enter", then="problem 1 of 2")

        await person.point_at("70-79%", right=9)
        await person.page.mouse.down()
        await person.point_at("50-59%", right=21)
        await person.page.mouse.up()
        await person.click("- Lower", then="Draft changes")
        await person.click("enter Evaluate", then="1/4")
        await person.page.keyboard.type(":market strong +1")
        await person.connecting(person.page.reload())
        await person.screen.expect("market strong +1")
        await person.picture("6-reloaded")
        await person.press("Enter", then="2/4")

        second = await Participant.opening(browser, link, 800, 500)
        await person.is_told("open in another tab")
        await person.picture("7-taken-over")
        await second.screen.expect("2/4")
        await second.picture("8-small-window")
        await person.connecting(person.page.get_by_role("button").click())
        await second.is_told("open in another tab")
        await person.screen.expect("2/4")
        await bot

    await person.is_told("The connection was lost")
    with serving("trial"):
        await person.connecting(asyncio.sleep(0))
        await person.screen.expect("2/4")
        await person.press("N", "Enter", then="problem 2 of 2")
        await person.press("w", "+", "Enter", then="1/4")
        await person.press("N", then="cannot come back")
        await person.page.keyboard.press("Enter")
        await person.is_told("Your completion code is <b>HOTEL-42</b>.")
        await person.picture("9-debrief")

    assert not person.errors and all(url.startswith(link) for url in person.requested)
    dragged = next(e for e in events("trial/problem-1/people+desk.jsonl") if "patch" in e)
    (edit,) = dragged["patch"]["edits"]
    assert edit["time"][0] < edit["time"][1] and edit["occupancy"][0] < edit["occupancy"][1]
    audited = [(each.seat, each.evaluations, each.status) for each in audit_study("trial").sessions]
    assert audited == [("desk", 2, ""), ("bot", 1, ""), ("desk", 1, ""), ("bot", 1, "")]


async def test_a_wrong_link_and_a_page_of_another_origin_get_no_console(browser):
    Path("plan.toml").write_text(PLAN)
    run_plan("plan.toml", "trial")
    with serving("trial") as server:
        link, page = server.seats["desk"]["link"], await browser.new_page()
        assert (await page.goto(link[:-1])).status == 401
        await expect(page.locator("body")).to_contain_text("does not open a seat")
        await page.goto(
            server.listening.replace("127.0.0.1", "localhost").replace("//", "//other.")
        )
        connect = """url => new Promise(done => {
            const socket = new WebSocket(url);
            socket.onopen = () => done("opened");
            socket.onerror = () => done("refused");
        })"""
        assert await page.evaluate(connect, f"{link.replace('http', 'ws')}/ws") == "refused"
        assert not consoles(server)


async def test_twenty_browsers_at_once_lose_nothing(browser):
    async def play(number, person):
        await person.screen.expect("Your task")
        await person.press("Enter", then="0/3")
        await person.press("N", "Enter", then="problem 1 of 1")
        for step in range(2):
            await person.page.keyboard.type(
                f":time {number % 10} occ {number // 10} market {step} -1"
            )
            if step:
                await person.connecting(person.page.reload())
                await person.screen.expect("market 1 -1")
            await person.press("Enter", then=f"{step + 1}/4")

    Path("plan.toml").write_text("problems = 1\nbudget = 4\n[[arms]]\nseats = 20")
    run_plan("plan.toml", "trial")
    with serving("trial") as server:
        links = [seat["link"] for seat in server.seats.values()]
        people = await asyncio.gather(*(Participant.opening(browser, at, 480, 320) for at in links))
        await asyncio.gather(*(play(*pair) for pair in enumerate(people)))
        assert len(consoles(server)) == 20
    for number in range(20):
        state = Session(f"trial/problem-1/seats+seats-{number + 1}.jsonl", write=False).state
        lowered = (state.table < state.rules.start).nonzero()
        assert [axis.tolist() for axis in lowered] == [
            [number % 10] * 2,
            [number // 10] * 2,
            [0, 1],
        ]
