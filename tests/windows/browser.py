"""A stand-in for a Windows browser. It takes its debugging pipe as Chromium does, and echoes each command."""

import json
import msvcrt
import os
import sys

(handles,) = (word.partition("=")[2] for word in sys.argv if word.startswith("--remote-debugging-io-pipes="))
commands, answers = (msvcrt.open_osfhandle(int(handle), os.O_BINARY) for handle in handles.split(","))
unread = b""
while chunk := os.read(commands, 65536):
    *messages, unread = (unread + chunk).split(b"\0")
    for command in map(json.loads, messages):
        if command["method"] == "Browser.close":
            sys.exit(3)
        result = {"sessionId": "S1", "params": command.get("params"), "arguments": sys.argv[1:]}
        session = {"sessionId": command["sessionId"]} if command.get("sessionId") else {}
        answer = {"id": command["id"], "result": result} | session
        os.write(answers, json.dumps(answer, separators=(",", ":")).encode() + b"\0")
