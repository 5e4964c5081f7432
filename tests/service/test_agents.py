import os
import sys

import anyio
from mcp import Client, StdioServerParameters


def test_an_agent_reads_the_graph_over_stdio_and_nothing_else(built, shop, tmp_path):
    arguments = ["-m", "tracegraph", "--graph", built[0], "--project", built[1], "mcp", "--max-rows", "2"]

    async def session():
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        ) as client:

            async def answer(tool, **given):
                result = await client.call_tool(tool, given)
                return result.content[0].text if result.is_error else result.structured_content

            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert set(tools) == {"search", "show", "why", "impact", "coverage", "query"}
            assert all(tool.annotations.read_only_hint for tool in tools.values())
            assert "TRACES(origin" in tools["query"].description
            assert (await answer("search", text="ShoppingCart"))["rows"][0]["id"] == "shop/cart.py::ShoppingCart"
            assert (await answer("show", id="SHOP-5"))["links"]["rows"][0]["id"] == shop.fixes["SHOP-5"]
            assert (await answer("why", a="SHOP-5", b=shop.fixes["SHOP-5"]))["rows"][0]["evidence"]
            assert "README.md#the-shopping-cart" in [
                row["id"] for row in (await answer("impact", id="ShoppingCart"))["rows"]
            ]
            issues = await answer("query", cypher="MATCH (n:Issue {project: $project}) RETURN n")
            assert (len(issues["rows"]), issues["truncated"]) == (2, True)
            assert "may only read" in await answer("query", cypher=f"LOAD FROM '{shop.issues}' RETURN *")
            assert "nothing called SHOP-404" in await answer("show", id="SHOP-404")
            assert "Error" in await answer("impact", diff=f"--output={tmp_path / 'written'}")
            assert list(tmp_path.iterdir()) == []

    anyio.run(session)
