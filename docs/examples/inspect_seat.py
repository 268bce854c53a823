"""An Inspect AI task that plays one seat of a trial.

Start `repair-console serve trial`, and copy a seat's `url` and `token` from its first line:

    pip install inspect-ai mcp
    export SEAT_TOKEN=...
    inspect eval inspect_seat.py --model PROVIDER/MODEL -T url=http://127.0.0.1:40123/one/mcp

The task has no scorer, because no result exists until `repair-console audit trial`. It gives the
model no tool but the seat's own, so the model cannot read the trial's folder.
"""

import os

from inspect_ai import Task, task
from inspect_ai.agent import AgentState, react
from inspect_ai.dataset import Sample
from inspect_ai.tool import mcp_server_http

FINISHED = "Every problem is handed in."


async def go_on_until_finished(state: AgentState) -> bool | str:
    last = state.messages[-1]
    if last.role == "tool":
        return not last.text.startswith(FINISHED)
    return "Carry on with the tools. Call `next` to hand a problem in."


@task
def repair_seat(url: str, message_limit: int = 1000) -> Task:
    # The token comes from the environment, because Inspect logs a task's arguments.
    seat = mcp_server_http(name="seat", url=url, authorization=os.environ["SEAT_TOKEN"], timeout=60)
    return Task(
        dataset=[Sample(input="Call `show` to see your task, and play every problem.")],
        solver=react(prompt=None, tools=[seat], submit=False, on_continue=go_on_until_finished),
        message_limit=message_limit,
    )
