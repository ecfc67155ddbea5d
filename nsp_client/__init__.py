"""The Python SDK of NSP: read, drive and watch running apps.

Its names are loaded at first use, so that a command that needs only `nsp_client.home` does not wait for gRPC.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nsp_client.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        # `from nsp_client import tree` asks here first, and then imports the module.
        if name[0].isupper() or name == "__all__":
            from nsp_client import public

            return getattr(public, name)
        raise AttributeError(f"module 'nsp_client' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*globals(), *__getattr__("__all__")]
