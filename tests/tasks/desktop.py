"""A Java desktop program on a screen of its own. It can stop and start again, with the same home folder."""

import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psutil

from tests.support.browser import kill_tree, until
from tests.targets.jvm import apps, jdks


class Program:
    def __init__(self, argv, home, environment, is_ready):
        self.home, self.process = home, None
        self._argv, self._environment, self._is_ready = [str(part) for part in argv], environment, is_ready

    def start(self):
        # Java's own preferences hold the port by which a second copy of a program would call the first.
        shutil.rmtree(self.home / ".java", ignore_errors=True)
        with (self.home / "output.log").open("w") as log:
            self.process = subprocess.Popen(
                self._argv, cwd=self.home, env=self._environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        until(lambda: self.process.poll() is not None or self._is_ready(self), f"{self._argv[0]}'s window", 300)
        assert self.process.poll() is None, (self.home / "output.log").read_text()
        jvm = psutil.Process(self.process.pid)
        until(lambda: jvm.cpu_percent(0.5) < 5, f"{self._argv[0]} to finish starting", 300)

    def stop(self):
        if self.process and self.process.poll() is None:
            kill_tree(self.process.pid)
            self.process.wait()

    def shows(self, title):
        listed = subprocess.run(["xwininfo", "-root", "-tree"], env=self._environment, capture_output=True, text=True)
        return title in listed.stdout


@contextmanager
def program(command, title, *flags):
    """Runs `command(home)` until the block ends. It is ready once a window has `title` in its own."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, apps.display("1280x900") as screen:
        # The JVM reads this variable last, so it overrides what a start script says.
        options = " ".join([*jdks.LIGHT, f"-Duser.home={home}", *(flag.format(home=home) for flag in flags)])
        environment = {name: screen[name] for name in ("PATH", "DISPLAY")} | {
            "HOME": home,
            "LANG": "C.UTF-8",
            "JAVA_HOME": str(jdks.home(17)),
            "_JAVA_OPTIONS": options,
        }
        site = Program(command(Path(home)), Path(home), environment, lambda site: site.shows(title))
        try:
            site.start()
            yield site
        finally:
            site.stop()
