"""The official Python SDK stores a note, and another process finds it by a paraphrase.

Usage: python tests/clients/python_sdk.py MOORLINE
"""

import asyncio
import os
import sys
import tempfile
from contextlib import asynccontextmanager

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

NOTES = {
    "Deploys": "Never ship to production on a Friday.",
    "Fonts": "Headings use a serif typeface.",
    "Invoices": "Bills fall due within thirty days.",
}
PARAPHRASE = "avoid releasing just before the weekend"


@asynccontextmanager
async def connect(home, project):
    environment = {**os.environ, "MOORLINE_HOME": home}
    arguments = ["serve", "--project", project]
    server = StdioServerParameters(command=sys.argv[1], args=arguments, env=environment)
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        yield session


async def call(session, tool, **arguments):
    result = await session.call_tool(tool, arguments)
    assert not result.is_error, result
    return result.structured_content


async def main(home, project):
    async with connect(home, project) as writer:
        assert "remember_note" in [
            tool.name for tool in (await writer.list_tools()).tools
        ]
        for title, content in NOTES.items():
            await call(
                writer, "remember_note", title=title, content=content, kind="lesson"
            )
    async with connect(home, project) as reader:
        for _ in range(240):
            found = await call(
                reader, "semantic_search", query=PARAPHRASE, explain=True
            )
            if "degraded" not in found:
                break
            await asyncio.sleep(0.5)
        best = found["items"][0]
        assert best["title"] == "Deploys" and best["explain"]["keyword_rank"] is None, (
            found
        )
    print("python sdk: 1 passed, 0 failed")


with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as project:
    asyncio.run(main(home, project))
