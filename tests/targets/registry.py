"""Every runtime's copies of the warehouse."""

from importlib import import_module
from pathlib import Path

TARGETS = [
    target
    for module in sorted(Path(__file__).parent.glob("*/target.py"))
    for target in import_module(f"tests.targets.{module.parent.name}.target").TARGETS
]
