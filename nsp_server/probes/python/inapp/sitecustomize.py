"""Starts the agent, then steps aside for the app's own `sitecustomize`. Every Python can run this file."""

import os
import sys

if __name__ == "sitecustomize":
    _here = os.path.dirname(os.path.abspath(__file__))
    try:
        if sys.hexversion >= 0x030B0000 and sys.implementation.name == "cpython":
            __import__("nsp_agent").start()
    finally:
        sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _here]
        _this = sys.modules.pop(__name__)
        try:
            __import__(__name__)
        except ImportError as error:
            sys.modules[__name__] = _this
            if getattr(error, "name", __name__) != __name__:
                raise
