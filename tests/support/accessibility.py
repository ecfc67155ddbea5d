"""Compares the screen's controls with those of Chromium's own accessibility tree."""

import re
from collections import Counter
from typing import NamedTuple

ROLES = {
    *("button", "checkbox", "combobox", "link", "listbox", "menuitem", "menuitemcheckbox", "menuitemradio", "option"),
    *("radio", "searchbox", "slider", "spinbutton", "switch", "tab", "textbox", "treeitem"),
}
# Chromium has roles of its own where ARIA has none.
_OWN_ROLES = {
    **dict.fromkeys(("DisclosureTriangle", "DisclosureTriangleGrouped"), "button"),
    **dict.fromkeys(("Date", "DateTime", "InputTime", "ColorWell"), "textbox"),
}
# The browser draws what is inside these. The screen has it as the field's `value` and `options`.
_FIELDS = {"input", "select", "video", "audio"}


class Agreement(NamedTuple):
    total: int
    # The role and name of each of Chromium's controls that the screen lacks.
    missing: list[tuple[str, str]]


async def compare_with_chromium(devtools, screen):
    """`devtools` is a session on the tab, and `screen` its keys. Frames in other processes are not asked.

    Names are compared without the glyphs of icon fonts, and without case, which Chromium takes from the style sheet.
    A control to which Chromium gives no name matches any name.
    """
    ours = Counter(
        (role, _tidy(screen[key.removesuffix("role") + "name"]))
        for key, role in screen.items()
        if re.fullmatch(r"screen\.controls\.\w+\.role", key)
    )
    theirs, missing = await _controls(devtools), []
    for role, name in sorted(theirs, key=lambda control: not control[1]):
        match = next((each for each in +ours if each == (role, name) or (each[0] == role and not name)), None)
        if match:
            ours[match] -= 1
        else:
            missing.append((role, name))
    return Agreement(len(theirs), missing)


def _tidy(name):
    return " ".join(re.sub("[\ue000-\uf8ff\U000f0000-\U0010ffff]", "", name).split())[:1000].casefold()


async def _controls(devtools):
    frames, found = [(await devtools.send("Page.getFrameTree"))["frameTree"]], []
    for frame in frames:
        frames += frame.get("childFrames", ())
        listed = (await devtools.send("Accessibility.getFullAXTree", {"frameId": frame["frame"]["id"]}))["nodes"]
        nodes, pending = {node["nodeId"]: node for node in listed}, listed[:1]
        for node in pending:
            role = node.get("role", {}).get("value")
            role = _OWN_ROLES.get(role, role)
            if role in ROLES and not node["ignored"]:
                found.append((role, _tidy(node.get("name", {}).get("value", ""))))
            if not (node.get("childIds") and role in (*ROLES, "Video", "Audio") and await _is_field(devtools, node)):
                pending += (nodes[child] for child in node.get("childIds", ()) if child in nodes)
    return found


async def _is_field(devtools, node):
    if "backendDOMNodeId" not in node:
        return False
    described = await devtools.send("DOM.describeNode", {"backendNodeId": node["backendDOMNodeId"]})
    return described["node"]["localName"] in _FIELDS
