"""Discovered actions, a signature's paths, and direct calls."""

import math
from urllib.parse import urlsplit

import nelieo_nsp
import pytest

from nsp_server.model.errors import NspError
from nsp_server.probes.interface import Call, Threw
from tests.support.calls import answer_to
from tests.support.manual import examples_in, run_examples
from tests.targets.jvm.program import attached, shop

CACHE = 'mbeans["acme:type=Cache"]'
HEAD = 'name = "Shop"\ndiscover = false\n[match]\nruntime = "jvm"\nidentity = "acme.shop.Main"\n'


@pytest.fixture(scope="module")
def app():
    with shop() as running:
        yield running


@pytest.fixture(scope="module")
async def mirror(app):
    async with attached(app.pid) as opened:
        yield opened


async def refusal(call):
    with pytest.raises(NspError) as caught:
        await call
    return f"{caught.value.code}: {caught.value.message}"


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        ("Main.till.getTotal", "read"),
        ("Till.currency", "read"),
        ("Main.till.setLabel", "reversible_write"),
        (f"{CACHE}.setCapacity", "reversible_write"),
        # A name alone proves nothing.
        ("Main.till.getAndClear", "irreversible_write"),
        ("Main.specimens.nosy.getId", "irreversible_write"),
        ("Main.till.setTotal", "irreversible_write"),
        ("Main.till.setPassword", "irreversible_write"),
        (f"{CACHE}.evict", "irreversible_write"),
    ],
)
def test_reversibility_is_proved_or_declared(mirror, action, expected):
    assert mirror.actions[action].reversibility == expected


def test_only_public_methods_that_a_client_can_call_are_listed(mirror):
    assert not {"Main.till.audit", "Main.till.listen", "Main.till.hashCode", "Main.main", "Dormant.wake"} & set(
        mirror.actions
    )
    assert mirror.actions["Main.till.pick"].signature == "fn(value: any, loud?: boolean) -> string"
    assert mirror.actions["Main.till.asPayment"].parameters[0].allowed_values == ["CASH", "CARD"]


@pytest.mark.parametrize(
    ("method", "value", "expected"),
    [
        ("pick", 1, "int"),
        ("pick", 2**40, "long"),
        ("pick", 1.5, "double"),
        ("pick", "1", "String"),
        ("asInt", 7.0, 7),
        ("asLong", 2**63 - 1, 2**63 - 1),
        ("asFloat", 0.1, 0.1),
        ("asDouble", 2**53, 2.0**53),
        ("asDouble", math.inf, math.inf),
        ("asChar", "é", "é"),
        ("asDecimal", 19.99, "19.99"),
        ("asDecimal", "0.10000000000000000001", "0.10000000000000000001"),
        ("asDay", "2024-02-28", "2024-02-29"),
        ("asPayment", "CARD", "CARD"),
        ("asMap", {"1": [2]}, {"1": [2]}),
        ("asLine", {"quantity": 2, "sku": "A"}, {"sku": "A", "quantity": 2}),
        ("sum", [1, 2], 3),
        ("greet", {"visits": 4}, 5),
    ],
)
async def test_arguments_are_converted(mirror, method, value, expected):
    assert await mirror.call(f"Main.till.{method}", value=value) == expected


@pytest.mark.parametrize(
    ("method", "value", "cause"),
    [
        ("asInt", 1.5, "losing precision"),
        ("asInt", 2**31, "losing precision"),
        ("asInt", math.nan, "losing precision"),
        ("asInt", None, "must be int"),
        ("asInt", "1", "must be int"),
        ("asByte", 128, "losing precision"),
        ("asLong", 2**63, "losing precision"),
        ("asLong", 2.0**60, "losing precision"),
        ("asFloat", 16_777_217, "losing precision"),
        ("asFloat", 0.123456789012, "losing precision"),
        ("asDouble", 2**53 + 1, "losing precision"),
        ("asChar", "ab", "does not spell"),
        ("asDay", "tomorrow", "does not spell"),
        ("asPayment", "GOLD", "[CASH, CARD]"),
        ("asMap", {"1": [0.5]}, '`value["1"][0]`'),
        ("asLine", {"sku": "A"}, "[sku, quantity]"),
        ("greet", {"$key": "Main.till"}, "must be Customer"),
        ("greet", {"$key": "Main.nothing"}, "refers to no object"),
        ("pick", {"$key": "Main.till.password"}, "refers to no object"),
    ],
)
async def test_an_argument_that_does_not_fit_is_refused(mirror, method, value, cause):
    message = await refusal(mirror.call(f"Main.till.{method}", value=value))
    assert message.startswith("invalid_request") and cause in message


async def test_the_names_that_are_given_choose_the_overload(mirror):
    assert await mirror.call("Main.till.pick", value="a", loud=True) == "String, boolean"


async def test_a_live_object_is_passed_by_its_key(mirror):
    await mirror.call("Main.till.greet", value={"$key": "Main.till.customers[1]"})
    assert (await mirror.capture())["Main.till.customers[1].visits"] == 1


async def test_a_future_is_awaited(mirror):
    assert await mirror.call("Main.till.later") == "done"


async def test_the_apps_exception_is_reported_with_its_cause(mirror):
    expected = "java.lang.IllegalStateException: jammed; caused by java.io.IOException: no paper"
    assert await mirror.call("Main.till.jam") == Threw(expected)


async def test_a_dry_run_calls_nothing(mirror):
    await answer_to(mirror.connection, Call("Main.till.setLabel", {"label": "dry"}, 60_000, dry_run=True))
    assert (await mirror.capture())["Main.till.label"] == "front"


async def test_mbean_operations_and_setters(mirror):
    assert await mirror.call(f"{CACHE}.evict", p0="home") == 3
    assert await mirror.call(f"{CACHE}.evict", p0="home") == Threw("java.lang.IllegalArgumentException: no region home")
    await mirror.call(f"{CACHE}.setCapacity", value=20)
    await mirror.capture()
    assert mirror.under(CACHE) == {".Capacity": 20, ".Hits.cart": 1}


async def test_direct_calls_reach_statics_instances_and_fields(mirror):
    assert await mirror.direct("acme.shop.Till", "currency") == "EUR"
    assert await mirror.direct("acme.shop.Till", "getCurrency") == "EUR"
    assert await mirror.direct("acme.shop.Till", "getLabel") == "front"
    assert await mirror.direct("acme.shop.Till", "audit") == 99
    assert await mirror.direct("acme.shop.Till", "sum", 1, 2, 3) == 6
    assert await mirror.direct("acme.shop.Main.Billing", "bill") == 5
    assert await mirror.direct("java.util.List", "size", instance="Main.till.customers") == 2


async def test_a_direct_call_never_guesses_its_instance(app, mirror):
    customer = "acme.shop.Till$Customer"
    assert "Pick one with `instance`" in await refusal(mirror.direct(customer, "getName"))
    assert await mirror.direct(customer, "getVisits", instance="Main.till.customers[0]") == 0
    assert "is not the key of" in await refusal(mirror.direct(customer, "getName", instance="Main.till"))
    # One is garbage, and only a weak reference holds the other.
    app.tell("haunt")
    assert "no live" in await refusal(mirror.direct("acme.shop.Main$Ghost", "getBoo"))


@pytest.mark.parametrize(
    ("name", "method", "args", "expected"),
    [
        ("acme.shop.Missing", "run", [], "action_not_available: The app has loaded no class"),
        ("acme.shop.Till", "getNothing", [], "action_not_available: `acme.shop.Till` has no method or field"),
        ("acme.shop.Till", "asInt", [], "invalid_request: No overload takes 0 arguments"),
        ("acme.shop.Main$Dormant", "getValue", [], "action_not_available: The app has not initialised"),
        ("java.lang.System", "lineSeparator", [1], "invalid_request"),
        ("java.lang.System", "getenv", [], "forbidden"),
    ],
)
async def test_a_direct_call_that_cannot_be_made_says_why(app, mirror, name, method, args, expected):
    assert (await refusal(mirror.direct(name, method, *args))).startswith(expected)
    assert app.tell("disturbances") == "[]"


async def test_secrets_stay_redacted_in_direct_calls(app, serve):
    daemon = serve(app.pid, signature=HEAD.replace("false", "true") + '[redact]\nadd = ["Main.till.recipe"]')
    async with daemon.client() as client:
        jvm = (await client.wait_for_app(app.pid)).jvm
        for field in ("password", "pin", "recipe"):
            assert await jvm.read_field("acme.shop.Till", field) == "[redacted]"
        assert await jvm.invoke("acme.shop.Till", "setting", ["db.password"]) == "[redacted]"
        till = await jvm.read_field("acme.shop.Main", "till")
        assert (till["password"], till["pin"], till["recipe"], till["label"]) == (*["[redacted]"] * 3, "front")

    async with nelieo_nsp.NSPClient(daemon.key, port=urlsplit(daemon.base_url).port, timeout=90) as vendor:
        jvm = (await vendor.attach_by_pid(app.pid)).jvm
        assert await jvm.invoke("acme.shop.Till", "pick", ["a", True]) == "String, boolean"
        assert await jvm.read_field("acme.shop.Till", "label") == "front"
        assert await jvm.read_field("acme.shop.Till", "password") == "[redacted]"


async def test_a_signature_names_fields_getters_and_mbeans(app):
    signature = f"""{HEAD}has = ["acme.shop.Main.till"]
        [state]
        shop.label = "acme.shop.Main.till.label"
        shop.kind = 'Main.till.pick("a", true)'
        shop.guest = "visitor.name"
        shop.names = "Main.till.customers[*]{{who: name}}"
        shop.caches = 'mbeans["acme:type=*"][*].Hits.cart'
        shop.gone = "Main.till.nothing"
        [actions.double]
        call = "Main.till.sum($n, $n)"
        parameters = [{{ name = "n", type = "number" }}]
        [actions.size]
        call = 'Main.specimens.named.get'
        parameters = [{{ name = "key", type = "string" }}]
    """
    async with attached(app.pid, f'{HEAD}has = ["acme.shop.Absent"]', signature) as mirror:
        assert mirror.values == {
            "shop.label": "front",
            "shop.kind": "String, boolean",
            "shop.guest": "Ada",
            "shop.names[0].who": None,
            "shop.names[1].who": None,
            "shop.caches.Cache": 1,
        }
        assert mirror.last.unresolved == ["shop.gone"]
        assert await mirror.call("double", n=4) == 8
        assert await mirror.call("size", key="font.size") == 12


async def test_a_signature_can_claim_a_librarys_package(app):
    async with attached(app.pid, HEAD.replace("false", "true") + '[probe]\npackages = ["org.apache.fake"]') as mirror:
        assert mirror.values["Main.specimens.container.internals"] == 1


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ('[state]\nx = "Main.till["', "needs a value at character 11"),
        ("[probe]\npackage = 1", "unknown field `package`"),
    ],
)
async def test_a_faulty_signature_is_explained(app, fault, cause):
    assert cause in await refusal(attached(app.pid, HEAD + fault).__aenter__())


async def test_the_manuals_example_runs(serve):
    with shop() as own:
        async with serve(own.pid).client() as client:
            await run_examples(examples_in("docs/jvm.md"), session=await client.wait_for_app(own.pid))
