"""The heap snapshot tier on a heap of 50 MB, beside the time that V8 takes to write the same snapshot to a file."""

import asyncio
import subprocess
import tempfile
import time
from pathlib import Path

from tests.bench.harness import at_most, measure
from tests.support.daemon import NSP, Daemon
from tests.support.tools import need_program

# Mail is added until the heap has its size. Only the frame of a waiting function holds the model.
APP = """
const v8 = require("node:v8");
(async function mailbox() {
  const model = { owner: "Ann", mail: [] };
  do {
    for (let n = 0; n < 5000; n++) {
      const id = model.mail.length;
      model.mail.push({ id, sender: `user${id}@example.com`, subject: `Subject ${id}`, tags: ["new"] });
    }
    gc();
  } while (v8.getHeapStatistics().used_heap_size < 50e6);
  console.log("ready");
  for (;;) {
    await new Promise((resolve) => process.stdin.once("data", resolve));
    const began = performance.now();
    v8.writeHeapSnapshot(process.argv[2]);
    model.owner = "Bob";
    console.log(performance.now() - began);
  }
})();
"""
# So that the figure is the search's, and not that of sending 100,000 values.
CONFIG = "[walk]\nvalues = 1000"


async def run(report):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "app.js").write_text(APP)
        node = [need_program("node"), "--expose-gc", folder / "app.js", folder / "snapshot"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([*NSP, "launch", "--", *node], **pipes) as app:
            await asyncio.to_thread(app.stdout.readline)
            with Daemon(folder / "home", [app.pid], config=CONFIG) as daemon:
                async with daemon.client() as client:
                    began = time.perf_counter()
                    session = await client.attach(app.pid)
                    first = time.perf_counter() - began
                    assert session.state.probe_metadata.probe_tier == "heap_snapshot"
                    assert session.state.objects["mailbox.mail[0].sender"] == "user0@example.com"
                    later = await measure(lambda: session.refresh(fresh_probe=True))
            print(file=app.stdin, flush=True)
            floor = ("V8 writing the snapshot", float(app.stdout.readline()) / 1000)
    report.add("First state by heap snapshot, Node, 50 MB", "SDK", first, floor=floor, target=at_most(5), unit="s")
    report.add("Fresh read after it, 1,000 values", "SDK", later)
