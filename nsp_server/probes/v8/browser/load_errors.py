"""Why a tab shows the browser's error page."""

from contextlib import suppress

from nsp_server.probes.v8.browser.identity import identity_of
from nsp_server.probes.v8.devtools import DevToolsError, Session

# The page is the browser's own. A password prompt has a blank one, which only the status explains.
_QUESTION = """[
  performance.getEntriesByType("navigation")[0]?.responseStatus ?? 0,
  document.querySelector(".error-code")?.textContent ?? "",
]"""
_REMEDIES = {
    "ERR_CERT_": (
        "The browser does not trust the site's certificate. Install its authority, or accept the warning in the "
        "window. For a development server of your own, NSP_BROWSER_FLAGS=--allow-insecure-localhost will do."
    ),
    "ERR_SSL_PROTOCOL": "The server does not speak HTTPS there. Try http://.",
    "CLIENT_AUTH": "The site asks for a client certificate. Install it in the browser.",
    "ERR_SSL_": "The browser and the server could not agree on TLS. Check the server's settings.",
    "ERR_NAME_": "The host's name is not known. Check the URL.",
    "DNS_PROBE": "The host's name is not known. Check the URL.",
    "ERR_UNSAFE_PORT": "Browsers refuse that port. Serve the app on another.",
    "ERR_FILE_NOT_FOUND": "There is no such file. Check the URL.",
    "ERR_TOO_MANY_REDIRECTS": "The site redirects in a circle. Clear its cookies, or check its settings.",
    "PROXY": "The proxy did not pass the request on. Check the proxy's settings.",
    "": "Check the URL, and that its server is up.",
}
_SIGN_IN = "Its server is up, and asks for a sign-in. Sign in in the window, or put USER:PASSWORD@ before the host."


async def why_not_loaded(session: Session) -> str:
    status, code = 0, ""
    with suppress(DevToolsError, KeyError):
        reply = await session.send("Runtime.evaluate", {"expression": _QUESTION, "returnByValue": True})
        status, code = reply["result"]["value"]
    if status >= 400:
        remedy = _SIGN_IN if status == 401 else "Its server is up. Check the URL, and the server's log."
        return f"The page could not be loaded (HTTP {status}). {remedy}"
    remedy = next(remedy for part, remedy in _REMEDIES.items() if part in code)
    return f"The page could not be loaded{f' ({code})' if code else ''}. {remedy}"


async def loads_now(session: Session, url: str) -> bool:
    """A browser that was opened before its server came up tries again by itself only while it has a window."""
    return "errorText" not in await session.send("Page.navigate", {"url": url})


async def can_go_back(session: Session) -> bool:
    history = await session.send("Page.getNavigationHistory")
    return any(identity_of(entry["url"]) for entry in history["entries"][: history["currentIndex"]])
