"""However a graph is rewired, the deltas add up to a state that is true, and complete but for its cuts."""

import random

import pytest

from nsp_server.model import keys
from nsp_server.model.capture import CIRCULAR, WalkLimits
from tests.targets.jvm import jdks
from tests.targets.jvm.program import attached, java

OBJECTS = 12
SIGNATURE = 'name = "T"\ndiscover = false\n[match]\nruntime = "jvm"\nidentity = "*"\n[state]\nroot = "Tangle.root"'


def rewire(app, objects, chance):
    number, other = chance.randrange(OBJECTS), chance.randrange(OBJECTS)
    holder = objects[number]
    if len(holder) > chance.randrange(6):
        step = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        del holder[step]
        return app.tell(f"{number} {step} -")
    word, value = (f"#{other}", objects[other]) if chance.random() < 0.6 else (f"v{other}",) * 2
    if isinstance(holder, dict):
        step = chance.choice(["a", "b", "c.d", "7", "e"])
        holder[step] = value
    else:
        step = chance.randint(0, len(holder))
        holder.insert(step, value)
    return app.tell(f"{number} {step} {word}")


def check(key, value, ancestors, mirror, unseen):
    """Takes the keys that it has accounted for out of `unseen`."""
    if key in mirror.values:
        unseen.remove(key)
        is_circular = mirror.values[key] == CIRCULAR and not isinstance(value, str)
        assert any(value is ancestor for ancestor in ancestors) if is_circular else mirror.values[key] == value, key
        return
    assert key in mirror.cuts or (value and not isinstance(value, str)), f"{key} is missing"
    for step, item in value.items() if isinstance(value, dict) else enumerate(value):
        child = keys.child(key, step)
        if any(keys.contains(child, other) for other in (*mirror.values, *mirror.cuts)):
            check(child, item, [*ancestors, value], mirror, unseen)
        else:
            assert key in mirror.cuts, f"{child} is missing"


@pytest.mark.parametrize("limits", [WalkLimits(time_ms=60_000), WalkLimits(values=12, depth=4, time_ms=60_000)])
async def test_the_state_follows_a_changing_graph(limits):
    chance = random.Random(5)
    objects = [[] if number % 2 else {} for number in range(OBJECTS)]
    with java(jdks.compiled("tangle"), "tangle.Tangle", OBJECTS) as app:
        async with attached(app.pid, SIGNATURE, limits=limits) as mirror:
            largest = 0
            for _ in range(400):
                for _ in range(chance.randint(1, 4)):
                    rewire(app, objects, chance)
                unseen = set(await mirror.capture())
                largest = max(largest, len(unseen))
                check("root", objects[0], [], mirror, unseen)
                assert not unseen
                assert len(mirror.values) + len(mirror.cuts) <= limits.values
            assert largest >= 8
