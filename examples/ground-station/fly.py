"""Takes off, flies to a waypoint and comes home, proving each step."""

import asyncio

from nsp_client import NSPClient


async def main() -> None:
    async with NSPClient() as client:
        session = await client.attach("Ground Station")
        for action, parameters, proof in [
            ("set_mode", {"mode": "GUIDED"}, "flight.mode == 'GUIDED'"),
            ("arm", {}, "flight.is_armed == true && flight.mode == 'GUIDED'"),
            ("take_off", {"altitude_m": 50}, "flight.altitude_m > 45.0"),
            ("add_waypoint", {"waypoint": {"north": 30, "east": 40, "altitude": 30}}, "flight.mission.length == 1"),
            ("set_mode", {"mode": "AUTO"}, "flight.mission.length == 0"),
            ("set_mode", {"mode": "RTL"}, "!flight.is_armed"),
        ]:
            result = await session.execute(action, parameters, verify_expression=proof, verify_timeout_ms=30_000)
            if not result.success:
                raise SystemExit(f"{action}: {result.error_message}")
            print(f"{action}: {proof}, at {session.get_float('flight.altitude_m'):.0f} m")


asyncio.run(main())
