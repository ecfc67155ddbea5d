"""Runs a command in this console, presses Ctrl-C once it has printed a line, and prints the rest and its exit code."""

import signal
import subprocess
import sys

import win32api
import win32console

# A parent may have switched Ctrl-C off, which children inherit.
win32api.SetConsoleCtrlHandler(None, False)
signal.signal(signal.SIGINT, lambda *_: None)
with subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as command:
    try:
        command.stdout.readline()
        win32console.GenerateConsoleCtrlEvent(signal.CTRL_C_EVENT, 0)
        print(command.wait(60), command.stdout.read().strip())
    finally:
        command.kill()
