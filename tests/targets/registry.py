"""Every runtime's copies of the warehouse."""

import sys
from importlib import import_module
from pathlib import Path

if sys.platform == "win32":
    _MODULES = ["tests.windows.targets"]
else:
    _MODULES = [
        f"tests.targets.{path.parent.name}.target" for path in sorted(Path(__file__).parent.glob("*/target.py"))
    ]
TARGETS = [target for module in _MODULES for target in import_module(module).TARGETS]
