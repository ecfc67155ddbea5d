"""The one small app that every runtime has a copy of, for the shared probe suite and the benchmark.

It knows nothing of NSP. Its model, under the key `Warehouse.root`:

    name "Central", open true, ratio 0.5, big 9007199254740993, revision 0, calls 0, token_count 12,
    password PASSWORD, items [{sku "A-1", quantity 3}, {sku "B-2", quantity 0}], notes [], rows [],
    annex null, and, declared before `items`, featured null

The annex, once it is opened, is the object graph that every walker is held to:

    name "Annex", tags set {"new"}, seen set {}, prices map {7: 2.5}, labels map {}, shelf [rows 0 and 1],
    picked (the second of those), door {room: the annex}, and a computed hasErrors that is true

The annex also has `kinds`, values that the state can show only in part. A runtime has those that its language does:

    balance 20e18 and price 100e18, as wide integers; share 100/3 and cap 20/3, tenth 0.1 and fifth 0.2, as decimals;
    level HIGH and floor LOW, of an enum that numbers them 2 and 0; took 100 s and limit 90 s; sent, and seen half a
    second later; banned, a set {"Mallory"} that ignores case; queue, a map {"a": 1} whose class adds paused true;
    plan, whose property seats gives 99 and hides a field of 5

Its methods, where the runtime has actions without a signature:

    restock(sku, amount)  adds to the item's quantity, adds 1 to `calls`, returns the new quantity
    echo(text)            returns the text
    fail()                throws "the door is locked: " + password
    hang()                never answers, while the app goes on running
    ROW.resize(size)      sets the row's size
    annex.makeRow(id)     returns a new row
    annex.shelve(row)     adds that very row to the shelf
    annex.dashes(count)   returns that many dashes

It prints `ready`, then answers each line on standard input with one line:

    bump     revision += 1
    annex    opens a new annex
    label H  sets a label of the annex to 1; H is `x` and the name's UTF-8 in hexadecimal
    calls    answers with `calls`
    feature  featured = items[0], the same object
    rows N   rows becomes N of {id i, sender "user<i>@example.com", subject "Subject <i>", size i, unread true}
    churn    adds 1 to `size` in every twentieth row, which is 1% of the rows' values
    tick N   from now on, bumps N times a second; 0 stops it

It exits with status 0 at the end of its input.
"""

import subprocess

PASSWORD = "hunter2-planted-secret"


class Warehouse:
    """A running copy. Each runtime's `tests/targets/<runtime>/target.py` lists its subclasses in `TARGETS`."""

    label: str
    runtime: str
    tier: str
    root = "warehouse"
    has_methods = True
    # Which of the annex's `kinds` it has.
    kinds = frozenset(("balance", "share", "level", "took", "sent", "banned", "queue"))
    # A signature's `[match]` lines, and its way to name the model and to call `restock`.
    match: str
    source = "warehouse"
    restock_call = "warehouse.restock"

    def command(self):
        """The command line, built first if need be."""
        raise NotImplementedError

    def environment(self):
        return None

    def __enter__(self):
        self.process = subprocess.Popen(
            self.command(), env=self.environment(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        assert self.process.stdout.readline().strip() == "ready"
        return self

    @property
    def pid(self):
        """The pid that NSP lists."""
        return self.process.pid

    def tell(self, line):
        """Has the app do something by its own means, and waits until it has."""
        self.process.stdin.write(line + "\n")
        self.process.stdin.flush()
        return self.process.stdout.readline().strip()

    def is_alive(self):
        return self.process.poll() is None

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __exit__(self, *_):
        self.kill()
        self.process.stdin.close()
        self.process.stdout.close()
