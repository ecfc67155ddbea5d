import asyncio
import mmap
import os
import random
import socket
import struct

import pytest

from nsp_server.probes.clr.channel import RING, MappedChannel


@pytest.fixture
async def ends():
    """A channel, and the socket and memory that a bridge would have."""
    ours, theirs = socket.socketpair()
    channel = await MappedChannel.over(ours)
    _, (file,), _, _ = socket.recv_fds(theirs, 1, 1)
    with theirs, mmap.mmap(file, 0) as memory:
        theirs.setblocking(False)
        yield channel, theirs, memory, file
    os.close(file)
    channel.close()


async def test_messages_larger_than_the_ring_arrive_whole_and_in_order(ends):
    channel, doorbell, memory, _ = ends
    sent = [random.Random(size).randbytes(size) for size in (10, 3 * RING + 1, RING, 1)]
    for message in sent:
        channel.send(message)
    received, taken = [b""], 0
    while len(received) <= len(sent):
        (word,) = struct.unpack("=I", await asyncio.get_running_loop().sock_recv(doorbell, 4))
        length = word & 0x7FFFFFFF
        received[-1] += memory[64 + taken % RING :][:length]
        taken += length
        struct.pack_into("=I", memory, 0, taken)
        if word == length:
            received.append(b"")
    assert received[:-1] == sent


async def test_a_chunk_that_lies_outside_the_ring_ends_the_channel(ends):
    channel, doorbell, _, _ = ends
    doorbell.send(struct.pack("=I", RING + 1))
    with pytest.raises(EOFError):
        await channel.receive()


async def test_the_file_is_private_and_cannot_shrink(ends):
    *_, file = ends
    assert (os.fstat(file).st_mode & 0o777, os.fstat(file).st_nlink) == (0o600, 0)
    with pytest.raises(PermissionError):
        os.ftruncate(file, 0)
