"""Runs a call on a probe's connection, as the engine would."""

from nsp_server.probes.interface import Pending, Refused, Stale


async def answer_to(connection, call, absorb=lambda capture: None):
    """`absorb` gets each capture that the exchange takes."""
    while True:
        exchange = await connection.invoke(call)
        for capture in filter(None, (exchange.before, exchange.after)):
            absorb(capture)
        match exchange.answer:
            case Refused(error):
                raise error
            case Pending(result):
                return await result()
            case Stale():
                continue
        return exchange.answer
