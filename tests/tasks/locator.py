"""Finds a step's target with Playwright, so that a task can be done, and a peer aimed, with no part played by NSP."""

import re

INTO_FRAME = " >> internal:control=enter-frame >> "

# Marks those of the elements that the target means: in the open dialog, and nearest to the `within` text.
_NARROW = """(elements, within) => {
  const modal = [...document.querySelectorAll("dialog:modal, [role=dialog], [role=alertdialog], .modal")]
    .filter((dialog) => dialog.checkVisibility() && elements.some((element) => dialog.contains(element))).at(-1);
  const rank = (element) => {
    if (modal && !modal.contains(element)) return -1;
    if (!within) return 0;
    if (element.value === within) return Infinity;
    let holder = element;
    while (holder && !(holder.innerText ?? holder.textContent).toLowerCase().includes(within.toLowerCase()))
      holder = holder.parentElement;
    let depth = -1;
    for (; holder; holder = holder.parentElement) depth++;
    return depth;
  };
  const mark = (element) => `[data-target-id="${element.dataset.targetId ??= Math.random().toString(36).slice(2)}"]`;
  const ranks = elements.map(rank), best = Math.max(0, ...ranks);
  return elements.filter((_, index) => ranks[index] === best).map(mark);
}"""


def _candidates(page, target):
    """Locators, from the closest match to the loosest."""
    if "css" in target:
        yield page.locator(target["css"])
        return
    words = re.escape(target.get("name") or target.get("text") or "").replace("\\ ", r"\s+").replace("/", r"\/")
    for form in (rf"^\s*{words}\s*$", rf"(^|\W){words}(\W|$)", words) if words else (None,):
        pattern = form and re.compile(form, re.IGNORECASE)
        if "text" in target:
            yield page.get_by_text(pattern)
        elif "role" in target:
            yield page.get_by_role(target["role"], name=pattern)
        else:
            yield page.get_by_label(pattern).or_(page.get_by_title(pattern)).or_(page.get_by_placeholder(pattern))


async def _in_frame(frame, target):
    for candidates in _candidates(frame, target):
        if found := await candidates.filter(visible=True).evaluate_all(_NARROW, target.get("within")):
            return found[target["nth"] :][:1] if "nth" in target else found
    return []


async def selectors(page, target):
    """A selector for each element that the target could mean now."""
    if found := await _in_frame(page, target):
        return found
    for frame in await _in_frame(page, {"css": "iframe"}):
        if found := await _in_frame(page.frame_locator(frame), target):
            return [frame + INTO_FRAME + selector for selector in found]
    if target.get("role") in ("textbox", "spinbutton") and "name" in target:
        # A person takes the text beside a field for its label, even if the markup does not tie them.
        beside = await _in_frame(page, {"role": target["role"], "within": target["name"]})
        return beside if len(beside) == 1 and await _in_frame(page, {"text": target["name"]}) else []
    return []
