import trustme
from playwright.async_api import expect

from tests.e2e.inspector.support import form_of, row, show
from tests.targets.jvm import jdks
from tests.targets.jvm.program import java


async def test_a_jvm_is_chosen_followed_and_acted_on_over_https(serve, page, tmp_path, monkeypatch):
    authority, ca, server = trustme.CA(), tmp_path / "ca.pem", tmp_path / "server.pem"
    authority.cert_pem.write_to_path(ca)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(server)
    monkeypatch.setenv("NSP_TLS_CA", str(ca))
    with java(jdks.compiled("till"), "org.example.Main") as till:
        daemon = serve(till.pid, config=f'[tls]\ncertificate = "{server}"\nprivate_key = "{server}"\n')
        await show(page, daemon, daemon.blocking().list_apps()[0].app_id)
        assert page.url.startswith("https:")
        await expect(page.locator("#apps")).to_contain_text("java")
        await expect(page.locator("#views")).to_be_hidden()
        form = await form_of(page, "Main.ring")
        await form.get_by_label("amount").fill("5")
        await form.get_by_role("button", name="Run…").click()
        await page.get_by_role("button", name="Run it").click()
        await expect(form.locator(".report")).to_contain_text("Main.takings 10 → 15")
        await expect(row(page, "Main.takings")).to_contain_text("was 10")
        await expect(page.locator("#journal summary")).to_contain_text("Main.ring(5)")
