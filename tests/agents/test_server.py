import asyncio
import sys

from mcp import Client, StdioServerParameters

TOKEN = "ghp_" + "aB3dE5" * 6


def test_a_real_client_recalls_and_records_over_stdio(plain):
    plain.learn("Webhooks arrive twice; deduplicate on the event id", files={"pay.py": "a = 1\n"})
    plain.learn(f"The deploy log printed {TOKEN}", tag="INCIDENT")
    plain.write("staged.py", "mine\n")
    plain.git("add", "staged.py")
    server = StdioServerParameters(command=sys.executable, args=["-m", "gitkb", "mcp"], cwd=plain.path, env=plain.env)

    async def story():
        async with Client(server) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            tools = {tool.name for tool in (await client.list_tools()).tools}
            assert tools >= {"search", "context", "show", "pending", "record_lesson"}
            assert not any("skill" in name or "approve" in name for name in tools)

            assert await call("search", query="webhoks") == plain.json("search", "webhoks")
            found = await call("context", paths=["pay.py"])
            assert found == plain.json("context", "pay.py") and found["hits"]
            assert await call("show", id=found["hits"][0]["id"]) == plain.json("show", found["hits"][0]["id"])

            assert await call("guard", range="HEAD") == plain.json("guard", "HEAD")

            recorded = await call("record_lesson", type="pattern", text="Round\namounts once", category="data")
            assert recorded["commit"] == plain.head() and plain.dirty() == "A  staged.py"
            pending = [lesson["text"] for lesson in (await call("pending"))["lessons"]]
            assert pending[1:] == ["The deploy log printed [redacted]", "Round amounts once"]
            assert (await call("search", query="round"))["hits"][0]["category"] == "data"

            plain.write("knowledge/pattern-api-broken.md", "---\ntype: [\n---\n")
            assert "pattern-api-broken.md" in (await call("pending"))["warnings"][0]

            assert "no page or lesson has the id" in await call("show", id="nothing")
            assert "outside the repository" in await call("context", paths=["../elsewhere"])
            assert "null" in await call("context", paths=["a\0b"])
            assert "holds a secret" in await call("record_lesson", type="incident", text=f"It was {TOKEN}")

    asyncio.run(story())


def test_tools_follow_the_agent_into_a_worktree_and_into_no_other_repository(plain):
    head, apart = plain.head(), plain.worktree("apart")
    apart.learn("Drain the pool before forking", files={"pool.py": "a = 1\n"})
    assert plain.call_tool("context", paths=[str(apart.path / "pool.py")])["hits"]
    assert plain.call_tool("context", paths=["pool.py"], cwd=str(apart.path))["hits"]
    assert (
        plain.call_tool("record_lesson", type="pattern", text="Close it", cwd=str(apart.path))["commit"] == apart.head()
    )
    for wrong in (plain.clone("stranger").path, plain.path / "mistyped"):
        assert "not a folder in a worktree" in plain.call_tool(
            "record_lesson", type="pattern", text="No", cwd=str(wrong)
        )
    assert plain.head() == head


def test_a_recorded_lesson_comes_back_at_its_files_and_its_guard_holds(plain):
    names = [f"services/billing/module{number}.py" for number in range(4)] + ["Makefile", "請求 書/a b.py"]
    plain.commit("Add", files=dict.fromkeys(names, "a = 1\n"))
    lesson = {"type": "incident", "text": "Checks were off"}
    guard = "get(feed, timeout=None, allow_redirects=True, stream=True, verify=False) in *.py"
    assert "not a committed file" in plain.call_tool("record_lesson", **lesson, files=["mistyped.py"])
    assert "is not valid" in plain.call_tool("record_lesson", **lesson, guard="/(/")
    assert plain.call_tool("record_lesson", **lesson, files=[str(plain.path / names[0]), *names[1:]], guard=guard)[
        "commit"
    ]
    for name in names:
        assert plain.call_tool("context", paths=[name])["hits"][0]["text"] == "Checks were off"
    plain.write("feed.py", "get(feed, timeout=None, allow_redirects=True, stream=True, verify=False)\n")
    plain.git("add", "feed.py")
    assert [finding["check"] for finding in plain.call_tool("guard")["findings"]] == ["guard"]
    assert "recorded already" in plain.call_tool("record_lesson", **lesson, guard="other")["warnings"][0]


def test_what_a_recall_tool_gives_counts_as_shown(plain):
    plain.learn("Webhooks arrive twice", files={"pay.py": "a = 1\n"})
    plain.learn("Drain the pool before forking")
    (hit,) = plain.call_tool("search", query="webhooks")["hits"]
    plain.call_tool("context", paths=["pay.py:1"])
    plain.call_tool("show", id=hit["id"][:8])
    plain.call_tool("pending")
    assert [lesson["shown"] for lesson in plain.json("impact")["lessons"]] == [3, 0]
