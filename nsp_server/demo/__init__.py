"""What `nsp demo` shows: Pigeon, an ordinary mail app that knows nothing of NSP, and its signature."""

from pathlib import Path

APP = Path(__file__).with_name("pigeon")
SIGNATURE = Path(__file__).with_name("pigeon.toml")
