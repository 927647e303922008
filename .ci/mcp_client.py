"""usage: mcp_client.py PROMPTC SET. Drives `promptc serve` with the official MCP client, on stdio and on loopback HTTP."""
import asyncio
import os
import subprocess
import sys
import tempfile

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

TOOLS = ["prompt_say", "think_driver_prompt", "think_next", "think_plan", "think_workflows_list", "think_workflows_read"]
STEPS = ["__driver_bootstrap", "__driver_announce", "fetch", "search", "classify", "label", "report"]
RESULTS = {"tracker.get_issue": {"title": "Crash"}, "analysis.classify": {"kind": "bug", "priority": 1}}


async def exercise(session: ClientSession) -> None:
    async def call(name: str, arguments: dict) -> dict:
        result = (await session.call_tool(name, arguments)).model_dump(by_alias=True)
        assert not result["isError"], result
        return result["structuredContent"]

    await session.initialize()
    assert sorted(tool.name for tool in (await session.list_tools()).tools) == TOOLS
    [prompt] = (await session.list_prompts()).prompts
    assert [(each.name, each.required) for each in prompt.arguments] == [("report", True), ("duplicates", False)]
    [message] = (await session.get_prompt("reply", {"report": "It broke", "duplicates": "[3, 4]"})).messages
    assert message.content.text.endswith("It broke\n```\n\nPoint out that it repeats #3, #4.")

    assert [each["id"] for each in (await call("think_workflows_list", {"filter": "classify"}))["workflows"]] == ["triage_issue"]
    reply, seen = await call("think_plan", {"workflow": "triage_issue", "params": {"issue": 7}}), []
    while not reply["done"] and len(seen) < 100:
        step = reply["instruction"]
        seen.append(step["step_id"])
        own_tool = step["call"].replace(".", "_")
        result = await call(own_tool, step["input"]) if own_tool in TOOLS else RESULTS.get(step["call"], [])
        reply = await call("think_next", {"workflow": "triage_issue", "run_id": reply["run_id"], "step_id": step["step_id"], "result_snapshot": result})
    assert seen == STEPS and result["message"] == "#7 is a bug. Similar issues: [].", (seen, result)


async def main(promptc: str, folder: str, state: str) -> None:
    arguments = ["serve", folder, "--state-dir", state]
    async with stdio_client(StdioServerParameters(command=promptc, args=[*arguments, "--log", f"{state}/log"])) as streams:
        async with ClientSession(*streams[:2]) as session:
            await exercise(session)
    with subprocess.Popen([promptc, *arguments, "--http", "127.0.0.1:0", "--no-token"], stderr=subprocess.PIPE, text=True) as server:
        try:
            async with streamable_http_client(server.stderr.readline().split()[-1]) as streams:
                async with ClientSession(*streams[:2]) as session:
                    await exercise(session)
        finally:
            server.kill()
    print("MCP client: stdio and HTTP ok")


if __name__ == "__main__":
    os.environ["NO_PROXY"] = "127.0.0.1"
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(asyncio.wait_for(main(*sys.argv[1:], scratch), 120))
