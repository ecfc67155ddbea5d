"""The agent-browser program, on a browser that is already running."""

import asyncio
import json
import os
import platform

from tests.support.tools import need_cached


async def run_batch(cdp, home, commands):
    """Whether all the commands succeeded, and their output. Its daemon lives in `home` until `["close"]`."""
    # The program itself, without the Node script that would start it.
    name = f"agent-browser-linux-{'x64' if platform.machine() == 'x86_64' else 'arm64'}"
    program = need_cached("agent-browser", "node_modules", "agent-browser", "bin", name)
    process = await asyncio.create_subprocess_exec(
        *(program, "--cdp", cdp, "batch", "--bail"),
        env={"PATH": os.environ["PATH"], "HOME": str(home)},
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    output, _ = await process.communicate(json.dumps(commands).encode())
    return process.returncode == 0, output.decode()
