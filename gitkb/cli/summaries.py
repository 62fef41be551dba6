"""Lists every command with its line in `gitkb --help`. Each has a module of its name in `commands/`."""

COMMANDS = {
    "Set up": {
        "init": "write the config and install the git hooks",
        "uninstall": "put the git hooks back as they were, and keep the data",
        "status": "show what is pending, flushed and installed",
        "doctor": "find what silently stops capture, and say how to mend it",
        "demo": "run the whole loop in a temporary repository",
        "completion": "print the completion script for a shell",
    },
    "Capture lessons": {
        "buffer": "refresh buffer.md and show the pending lessons",
        "flush": "turn the pending lessons into pages, in one commit",
        "capture": "commit the lessons in an agent's report",
        "add": "write and commit one page",
        "mine": "propose lessons from untagged history",
        "recover": "find lessons that an amend, rebase or reset dropped",
        "check": "fail if a range of commits holds pending lessons",
    },
    "Curate": {
        "review": "accept, edit or discard each pending lesson",
        "edit": "correct a lesson's words, category, severity, files or guards",
        "discard": "retire a lesson for good",
        "fold": "join pages into the first, losing no text",
        "skills": "list, approve or reject patterns that recur",
        "lint": "check pages and skills",
    },
    "Recall": {
        "search": "search pages, pending lessons and the wiki",
        "context": "show what to know before touching or reviewing something",
        "guard": "notice a change that undoes a fix or matches a lesson's guard",
        "list": "list pages and pending lessons",
        "show": "show one page or lesson",
        "impact": "show how often lessons were shown, caught a change, or were learned again",
        "site": "write the knowledge base as a static web site",
    },
    "Learn from outside": {
        "wiki": "keep a cited wiki of outside sources",
        "explore": "run an exploratory verification of a pull request",
    },
    "Integrate": {
        "agent": "connect coding agents",
        "mcp": "serve the knowledge base over MCP, on stdio",
        "hook": "do the work of one git hook",
    },
}

SUMMARIES = {name: summary for group in COMMANDS.values() for name, summary in group.items()}
