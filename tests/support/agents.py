"""`serve` in a process of its own, and agents on the MCP SDK's own client."""

import json
import subprocess
from contextlib import asynccontextmanager, contextmanager

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from .forks import Forked
from .terminal import PROGRAM


@contextmanager
def serving(*words, launch=Forked):
    """The process, with what its first line says as `seats` and `listening`."""
    command = [PROGRAM, "serve", *map(str, words)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with launch(command, **pipes) as process:
        try:
            line = process.stdout.readline()
            assert line, process.stderr.read()
            vars(process).update(json.loads(line))
            yield process
        finally:
            process.terminate()


@asynccontextmanager
async def agent(seat, **options):
    headers = {"Authorization": f"Bearer {seat['token']}"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, verify=False, timeout=60) as http,
        Client(streamable_http_client(seat["url"], http_client=http), **options) as client,
    ):
        yield client


async def call(client, tool, **arguments):
    """The data of a call that must succeed."""
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    return result.structured_content
