"""`session.jvm` and `session.clr`: direct calls into a JVM or .NET app. They need a key with the `invoke` scope.

Where a class has several live instances, `instance` picks one by its state key.
"""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from nsp_client.errors import NSPActionError
from nsp_client.results import ActionResponse


class _Proxy:
    def __init__(self, execute: Callable[..., Awaitable[ActionResponse]]) -> None:
        self._execute = execute

    async def _call(self, action: str, timeout_ms: int, parameters: dict[str, Any]) -> Any:
        given = {name: value for name, value in parameters.items() if value is not None} | {"timeout_ms": timeout_ms}
        response = await self._execute(action, given, verify=False, timeout_ms=timeout_ms)
        if not response.success:
            raise NSPActionError(response.error_message or "", response.outcome)
        return response.result


class JVMSessionProxy(_Proxy):
    async def invoke(
        self,
        class_name: str,
        method: str,
        args: Sequence[Any] = (),
        *,
        instance: str | None = None,
        timeout_ms: int = 10_000,
    ) -> Any:
        parameters = {"class": class_name, "method": method, "args": list(args), "instance": instance}
        return (await self._call("__jvm_invoke__", timeout_ms, parameters))["return_value"]

    async def read_field(
        self, class_name: str, field: str, *, instance: str | None = None, timeout_ms: int = 10_000
    ) -> Any:
        """By its getter if it has one, else directly."""
        return await self.invoke(
            class_name, f"get{field[:1].upper()}{field[1:]}", instance=instance, timeout_ms=timeout_ms
        )


class CLRSessionProxy(_Proxy):
    async def invoke(
        self,
        type_name: str,
        method: str,
        args: Sequence[Any] = (),
        *,
        instance: str | None = None,
        timeout_ms: int = 10_000,
    ) -> Any:
        parameters = {"type": type_name, "method": method, "args": list(args), "instance": instance}
        return await self._call("__clr_invoke__", timeout_ms, parameters)

    async def read_field(
        self, type_name: str, field: str, *, instance: str | None = None, timeout_ms: int = 10_000
    ) -> Any:
        """A property or a field, in any letter case."""
        return await self.invoke(type_name, f"get_{field}", instance=instance, timeout_ms=timeout_ms)

    async def read_fields(
        self, type_name: str, *fields: str, instance: str | None = None, timeout_ms: int = 10_000
    ) -> dict[str, Any]:
        return {
            field: await self.read_field(type_name, field, instance=instance, timeout_ms=timeout_ms) for field in fields
        }

    async def heap_snapshot(
        self, *, include_prefix: str = "", max_instances: int = 32, timeout_ms: int = 30_000
    ) -> list[dict[str, Any]]:
        """The live objects of the types whose full names start with the prefix, as `{type_name, fields}`."""
        parameters = {"include_prefix": include_prefix, "max_instances": max_instances}
        return list((await self._call("__clr_heap_walk__", timeout_ms, parameters))["snapshots"])

    async def heap_snapshot_for_type(self, type_name: str, *, timeout_ms: int = 10_000) -> dict[str, Any] | None:
        """The fields of a live object of this type."""
        snapshots = await self.heap_snapshot(include_prefix=type_name, timeout_ms=timeout_ms)
        return next((found["fields"] for found in snapshots if found["type_name"].lower() == type_name.lower()), None)
