"""Lists the apps, reads the demo's inbox, sends a reply with verification, and watches it land."""

import asyncio

from nsp_client import NSPClient


async def main() -> None:
    async with NSPClient() as client:
        for app in await client.list_apps():
            print(f"app: {app.app_name} (pid {app.pid})")

        session = await client.attach("Pigeon Mail")
        print(f"read {len(session.state.objects)} values; sent: {session.get('inbox.sent_count')}")

        async with session.watch(prefix="inbox.sent_count") as changes:
            result = await session.execute(
                "send_reply",
                {"thread_id": session.get("inbox.emails[0].thread_id"), "body": "On it!"},
                verify_expression="inbox.sent_count === before.inbox.sent_count + 1",
            )
            if not result.success:
                raise SystemExit(f"{result.outcome}: {result.error_message}")
            print("reply verified")

            async for change in changes:
                if "inbox.sent_count" in change.changed_keys:
                    print(f"watched; sent: {change.state.get('inbox.sent_count')}")
                    break


asyncio.run(main())
