"""Works out where the daemon is, and which key to show it."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import grpc

from nsp_client.errors import NSPAuthError, NSPConnectionError, NSPInvalidRequestError
from nsp_client.home import Home, is_loopback

DEFAULT_TARGET = "127.0.0.1:7843"
HEALTH_TIMEOUT_S = 5


@dataclass(frozen=True)
class TLS:
    """Paths of PEM files. With no `ca`, the usual public authorities are trusted."""

    ca: str | Path | None = None
    certificate: str | Path | None = None
    private_key: str | Path | None = None

    def credentials(self) -> grpc.ChannelCredentials:
        ca, key, chain = (Path(p).read_bytes() if p else None for p in (self.ca, self.private_key, self.certificate))
        return grpc.ssl_channel_credentials(ca, key, chain)


@dataclass(frozen=True)
class Endpoint:
    target: str
    metadata: tuple[tuple[str, str], ...]
    credentials: grpc.ChannelCredentials | None


@dataclass(frozen=True, repr=False)
class Address:
    """What the caller said. The rest is looked up at each connection, so a restarted daemon is found again."""

    api_key: str | None
    target: str | None
    base_url: str | None
    tls: TLS | None
    metadata: dict[str, str]

    def resolve(self) -> Endpoint:
        tls = self.tls or _tls_from_environment()
        if self.base_url and not self.target:
            tls = tls or (TLS() if self.base_url.startswith("https:") else None)
            target = _ask_gateway(self.base_url, tls)
        else:
            target = self.target or os.environ.get("NSP_TARGET") or Home().announced().get("target", DEFAULT_TARGET)
        if target.startswith(("http://", "https://")):
            raise NSPInvalidRequestError(
                f"The target `{target}` is a URL. Give the gRPC host:port, such as {DEFAULT_TARGET}.", "invalid_request"
            )
        # Neither a key in the clear, nor the local daemon's key, ever leaves this machine.
        is_local = is_loopback(target.rpartition(":")[0])
        tls = tls or (None if is_local else TLS())
        key = (
            self.api_key or os.environ.get("NSP_API_KEY") or (Home().stored_key() if is_local else None) or ""
        ).strip()
        if not (key.isascii() and key.isprintable()):
            raise NSPAuthError("The key holds characters that no key has. Copy it again.", "unauthorized")
        metadata = {name.lower(): value for name, value in self.metadata.items()} | {"x-substrate-key": key}
        try:
            return Endpoint(target, tuple(metadata.items()), tls.credentials() if tls else None)
        except OSError as error:
            raise NSPConnectionError(f"A TLS file cannot be read: {error}.", "unavailable") from error


def _tls_from_environment() -> TLS | None:
    paths = [os.environ.get(f"NSP_TLS_{part}") for part in ("CA", "CERTIFICATE", "PRIVATE_KEY")]
    return TLS(*paths) if any(paths) else None


def _ask_gateway(base_url: str, tls: TLS | None) -> str:
    # Imported here to keep them off the start-up path.
    import http.client
    import ssl
    import urllib.request

    url = f"{base_url.rstrip('/').removesuffix('/substrate/v1')}/substrate/v1/health"
    try:
        handlers: list[urllib.request.BaseHandler] = [urllib.request.ProxyHandler({})]
        if tls:
            context = ssl.create_default_context(cafile=tls.ca)
            if tls.certificate:
                context.load_cert_chain(tls.certificate, tls.private_key)
            handlers.append(urllib.request.HTTPSHandler(context=context))
        with urllib.request.build_opener(*handlers).open(url, timeout=HEALTH_TIMEOUT_S) as reply:
            port = int(json.load(reply)["grpc_port"])
    except (OSError, ValueError, KeyError, TypeError, http.client.HTTPException) as error:
        raise NSPConnectionError(
            f"No NSP gateway answers at {base_url} ({error}). Start it with `nsp serve`.", "unavailable"
        ) from error
    host = urlsplit(url).hostname or ""
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
