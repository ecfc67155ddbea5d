"""A stand-in for a Windows browser, which passes its debugging pipe on to the Chromium at NSP_TEST_CHROMIUM.

Its URL opens in a context of its own there, which ends with this process. It has a child that stands for the renderer.
"""

import asyncio
import json
import msvcrt
import os
import re
import subprocess
import sys
import threading

import aiohttp

(handles,) = (word.partition("=")[2] for word in sys.argv if word.startswith("--remote-debugging-io-pipes="))
commands, answers = (msvcrt.open_osfhandle(int(handle), os.O_BINARY) for handle in handles.split(","))
renderer = subprocess.Popen([sys.executable, "-c", "input()", "--type=renderer"], stdin=subprocess.PIPE)


def pass_on(socket, loop):
    unread = b""
    while chunk := os.read(commands, 65536):
        *messages, unread = (unread + chunk).split(b"\0")
        for message in messages:
            asyncio.run_coroutine_threadsafe(socket.send_str(message.decode()), loop).result()
    os._exit(0)


async def main():
    async with aiohttp.ClientSession() as http, http.ws_connect(os.environ["NSP_TEST_CHROMIUM"]) as socket:

        async def ask(method, **params):
            await socket.send_str(json.dumps({"id": 1, "method": method, "params": params}))
            return (await socket.receive_json())["result"]

        context = await ask("Target.createBrowserContext", disposeOnDetach=True)
        await ask("Target.createTarget", url=sys.argv[-1], **context)
        threading.Thread(target=pass_on, args=(socket, asyncio.get_running_loop()), daemon=True).start()
        async for message in socket:
            os.write(answers, re.sub(r'"processId":\d+', f'"processId":{renderer.pid}', message.data).encode() + b"\0")


asyncio.run(main())
