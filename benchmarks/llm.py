"""The LLM editor through the real SDK, against a scripted server in this process."""

from repair_console.sessions.api import LlmSettings, Setup, new_session, run
from support.server import ScriptedServer

from .harness import duration, heading, report, seconds

BUDGET = 96


def main():
    heading(f"The LLM editor: 16 restarts, {BUDGET} calls")
    with ScriptedServer() as server:

        def timed(concurrency):
            settings = LlmSettings(server.url, "scripted", restarts=16, concurrency=concurrency)
            with new_session(None, Setup(seed=1, budget=BUDGET)) as session:
                return (
                    seconds(lambda: run(session, "llm", llm=settings), 1)
                    / session.state.usage.calls
                )

        timed(16)  # imports the SDK
        own = timed(1)
        server.delay = 0.2
        serial, concurrent = timed(1), timed(16)
    report("our work per call, the server's included", "", own * 1000, " ms", most=10)
    detail = f"{duration(concurrent * BUDGET)} against {duration(serial * BUDGET)}"
    report("at once against one at a time, 200 ms replies", detail, serial / concurrent, least=12)
