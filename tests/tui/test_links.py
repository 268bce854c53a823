"""A seat's link, tried without a browser. `make browser` tries it in one."""

import asyncio
import json
import re
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import httpx2
import psutil
import pytest
from websockets import InvalidStatus

from repair_console.sessions.api import Session, run_plan
from repair_console.sessions.serve.addresses import Site, Url, read_public_url
from repair_console.tui.web import consoles as console_module
from repair_console.tui.web.consoles import Consoles, Tab
from support.agents import agent, call, serving
from support.models import events
from support.tabs import consoles, tab

pytestmark = pytest.mark.usefixtures("small_samples")

SHOW = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "show"}}


@pytest.fixture(autouse=True)
def trial():
    texts = 'briefing = "Take part?"\ndebrief = "Your code is <b>42</b>."\nminutes = 30'
    arms = '[[arms]]\nname = "placebo"\nseats = 2'
    Path("plan.toml").write_text(f"problems = 1\nbudget = 4\n{texts}\n{arms}")
    run_plan("plan.toml", "hidden")


@pytest.fixture
def http():
    with httpx2.Client(trust_env=False) as client:
        yield client


def show(http, seat, url=None, **headers):
    headers |= {"Authorization": f"Bearer {seat['token']}"}
    headers |= {"Accept": "application/json, text/event-stream"}
    return http.post(url or seat["url"], json=SHOW, headers=headers)


async def begin(page):
    await page.expect("Take part?")
    await page.press("\r", "Your task")
    await page.press("\r", "0/3")
    await page.press("N\r", "problem 1 of 1")


async def refused(link, **options):
    with pytest.raises(InvalidStatus) as caught:
        async with tab(link, **options):
            pass
    return caught.value.response.status_code == 403


@asynccontextmanager
async def tunnel(url):
    """Another local port that leads to the server, as `ssh -L` makes. It gives the new URL."""
    target = urlsplit(url)

    async def copy(reader, writer):
        while data := await reader.read(1 << 16):
            writer.write(data)
        writer.close()

    async def forward(reader, writer):
        far_reader, far_writer = await asyncio.open_connection(target.hostname, target.port)
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))

    listener = await asyncio.start_server(forward, "127.0.0.1", 0)
    try:
        yield f"localhost:{listener.sockets[0].getsockname()[1]}"
    finally:
        listener.close()


async def test_without_its_token_or_from_elsewhere_a_link_gives_nothing(http):
    with serving("hidden") as server:
        seat = server.seats["placebo 1"]
        link, token = seat["link"], seat["token"]
        assert link.startswith("http://127.0.0.1:") and token in link and "placebo" not in link
        for wrong in (link[:-1], f"{link}0", link.replace(token, ""), link.replace(token, "é")):
            for file in ("", "/textual.js"):
                assert http.get(wrong + file).status_code == 401
            assert await refused(wrong.replace("é", "%C3%A9"))
        for origin in ("http://page.example", "null", "http://127.0.0.1:1", "http://localhost"):
            assert await refused(link, origin=origin)
            assert http.get(link, headers={"Origin": origin}).status_code == 403
        assert http.get(link, headers={"Host": "rebound.example"}).status_code == 421
        for name in ("..%2Fsecrets.json", "secrets.json", "static/", "download/x", "seat.html"):
            assert http.get(f"{link}/{name}").status_code == 404
        for address in (link, f"{link}/", f"{link}?utm_source=mail"):
            page = http.get(address)
            assert "default-src 'self'" in page.headers["Content-Security-Policy"]
            assert page.headers["Referrer-Policy"] == "no-referrer" and "//" not in page.text
            files = re.findall(r'(?:src|href)="(?!data:)(.*?)"', page.text)
            assert [http.get(urljoin(address, file)).status_code for file in files] == [200] * 4
        assert not consoles(server)
    assert not Path("hidden/practice").exists()


async def test_a_second_tab_a_dropped_connection_and_a_killed_server_lose_nothing():
    with serving("hidden") as server:
        link = server.seats["placebo 1"]["link"]
        async with tab(link) as first:
            await begin(first)
            await first.press("w-\r", "1/4")
            await first.press(":market weak -1", "Draft changes")
            async with tab(link, size=(120, 40)) as second:
                assert "another tab" in await first.last_words()
                await second.expect("market weak -1")
                for nonsense in ("{", "[]", '["resize", 3]', '["stdin", 3]', '["quit"]', b"\xff"):
                    await second.socket.send(nonsense)
                second.socket.transport.abort()
        async with tab(link) as third:
            await third.expect("market weak -1")
            await third.press("\r", "2/4")
            (console,) = consoles(server)
            server.kill()
            await asyncio.to_thread(ends, console)
    with serving("hidden") as again:
        assert again.seats == server.seats
        async with tab(link) as fourth:
            await fourth.expect("2/4")
            assert re.search(r"2\d:\d\d left", fourth.text())
            await fourth.press("N\r")
            assert "Thank you.\n\nYour code is <b>42</b>." in await fourth.last_words()
            assert fourth.goodbye["finished"]
    kinds = [line["event"] for line in events("hidden/problem-1/placebo+placebo-1.jsonl")]
    assert kinds == ["session", "seat", "proposal", "proposal", "seat", "hand_in"]
    sent = b"".join(page.raw for page in (first, second, third, fourth))
    assert not re.findall(rb"placebo|jsonl|hidden/|/tmp", sent)


def ends(process):
    """A process whose parent was killed may stay a zombie, for which `wait` would wait in vain."""
    for _ in range(300):
        psutil.wait_procs([process], 0.1)
        if not process.is_running() or process.status() == psutil.STATUS_ZOMBIE:
            return
    raise AssertionError("the console outlived its server")


async def test_consoles_are_limited_and_one_whose_tab_has_gone_gives_way():
    with serving("hidden", "--max-browsers", 1) as server:
        one, two = (seat["link"] for seat in server.seats.values())
        async with tab(one), tab(one), tab(one) as last:
            await last.expect("Take part?")
            async with tab(two) as waiting:
                assert "Too many people" in await waiting.last_words()
            (first,) = consoles(server)
        async with tab(two) as admitted:
            await admitted.expect("Take part?")
            (second,) = consoles(server)
            assert first != second
            await admitted.press("q")
            assert "You have left" in await admitted.last_words()
            assert not admitted.goodbye["finished"]


async def test_a_console_ends_when_its_tab_stays_away(monkeypatch):
    monkeypatch.setattr(console_module, "LINGER_SECONDS", 0)
    running, page = Consoles(Path("hidden").absolute(), 1), Tab()
    console = await running.attach("placebo 1", page, 80, 24)
    await page.unsent.get()
    running.detach(console, page)
    await console.lingering
    assert not console.running


async def test_a_seat_that_is_in_use_or_closed_says_so_without_a_path(cli):
    with serving("hidden") as server:
        link = server.seats["placebo 1"]["link"]
        async with tab(link) as page:
            await begin(page)
            await page.press("w-\r", "1/4")
            await page.press("q")
            await page.last_words()
        with Session("hidden/problem-1/placebo+placebo-1.jsonl"):
            async with tab(link) as page:
                assert await page.last_words() == (
                    "This seat is open in another program. Close it there, and try again."
                )
        async with tab(link) as page:
            await page.expect("1/4")
            assert (await asyncio.to_thread(cli, "audit hidden")).status == 0
            assert re.search("closed for its audit.*Your code", await page.last_words(), re.S)


async def test_a_trailing_slash_and_a_tunnels_port_are_no_obstacle():
    with serving("hidden") as server:
        one, two = server.seats.values()
        async with agent(one | {"url": f"{one['url']}/"}) as client:
            assert (await call(client, "show"))["problem"] == 1
        async with tunnel(one["url"]) as near:
            far = urlsplit(one["url"]).netloc
            async with agent(one | {"url": one["url"].replace(far, near)}) as client:
                assert (await call(client, "show"))["problem"] == 1
            async with tab(two["link"].replace(far, near)) as page:
                await page.expect("Take part?")


async def test_a_public_url_stands_for_links_and_for_mcp(http):
    public = "https://trial.example/hotel"
    with serving("hidden", "--public-url", "HTTPS://Trial.Example:443/hotel/") as server:
        seat = server.seats["placebo 1"]
        assert (seat["url"], seat["link"]) == (
            f"{public}/placebo-1/mcp",
            f"{public}/seat/{seat['token']}",
        )
        proxied = {"Host": "trial.example", "Origin": "https://trial.example"}
        for local in (server.listening, f"{server.listening}/hotel"):
            url, link = (seat[key].replace(public, local) for key in ("url", "link"))
            assert "Problem 1 of 1" in show(http, seat, url, **proxied).text
            assert http.get(link, headers=proxied).status_code == 200
        assert show(http, seat, url, Host="other.example").status_code == 421
        assert await refused(link, origin="http://trial.example")
        async with tab(link, origin="https://trial.example") as page:
            await page.expect("Take part?")


@pytest.mark.parametrize(
    ("host", "known"),
    [
        ("LOCALHOST:9", True),
        ("[::1]:9", True),
        ("xn--htel-vqa.example", True),
        ("localhost.page.example", False),
        ("page.example@localhost", False),
        ("localhost:x", False),
        ("", False),
    ],
)
def test_a_host_is_known_by_its_whole_name(host, known):
    site = Site(Url("http", "127.0.0.1", 8000), read_public_url("https://hôtel.example"))
    assert site.knows_host(host) is known


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--public-url trial.example", "not an address like https://"),
        ("--public-url https://trial.example/?a=1", "not an address"),
        ("--max-browsers 0", "--max-browsers must be"),
        ("--stdio --seat x --public-url https://trial.example", "takes no --public-url"),
    ],
)
def test_bad_flags_are_refused(cli, words, message):
    assert cli(f"serve hidden {words}").refused(2, message)


def serve_without(*modules):
    program = (
        f"import sys; sys.modules.update(dict.fromkeys({modules}));"
        "from repair_console.tui.cli.main import entry; sys.exit(entry())"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", program, "serve", "hidden"], **pipes)


@pytest.mark.parametrize(
    ("missing", "key", "extra"),
    [(("mcp",), "link", "agents"), (("textual_serve", "websockets"), "url", "web")],
)
def test_either_extra_works_without_the_other(http, missing, key, extra):
    with serve_without(*missing) as server:
        try:
            seat = json.loads(server.stdout.readline())["seats"]["placebo 1"]
            assert seat.keys() == {key, "token"}
            assert (http.get(seat["link"]) if key == "link" else show(http, seat)).is_success
        finally:
            server.terminate()
        assert f'install the "{extra}" extra' in server.stderr.read()


def test_with_neither_extra_serve_names_both():
    with serve_without("mcp", "textual_serve", "uvicorn", "starlette") as server:
        assert '"web" for people\'s links, or "agents"' in server.stderr.read()
        assert server.wait() == 2
