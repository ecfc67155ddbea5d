"""jEdit and Tomcat, each started by its own script."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import psutil

from tests.support.browser import until
from tests.support.tools import need_cached, need_program
from tests.targets.jvm import jdks


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def display():
    """The environment of a program on a screen of its own."""
    command = [need_program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "900x700x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}"}
        finally:
            server.terminate()


@contextmanager
def jedit(folder, file):
    """Yields once the file is open."""
    (folder / "properties").write_text("firstTime=false\ntip.show=false\n")
    command = [need_program("jedit"), f"-settings={folder}", "-noserver", "-nosplash", "-log=3", str(file)]
    options = {"JAVA_HOME": str(jdks.home(17)), "JAVA_ARGS": " ".join(jdks.LIGHT), "HOME": str(folder)}
    log = folder / "output.log"
    with (
        display() as screen,
        log.open("w") as output,
        running(command, env=screen | options, stdout=output, stderr=output) as process,
    ):
        until(lambda: "Startup complete" in log.read_text() or process.poll() is not None, "jEdit", 120)
        yield process


@contextmanager
def tomcat(base):
    """Yields once it serves `ROOT` and `examples` on a free loopback port, whose address is `.url`."""
    home = need_cached("tomcat")
    for part in ("conf", "webapps/ROOT", "webapps/examples"):
        shutil.copytree(home / part, base / part)
    (base / "temp").mkdir()
    (base / "logs").mkdir()
    settings = base / "conf" / "server.xml"
    settings.write_text(
        settings.read_text().replace('port="8005"', 'port="-1"').replace('port="8080"', 'port="0" address="127.0.0.1"')
    )
    options = {"CATALINA_BASE": str(base), "JAVA_HOME": str(jdks.home(17)), "CATALINA_OPTS": " ".join(jdks.LIGHT)}
    log = base / "output.log"
    with (
        log.open("w") as output,
        running(
            [home / "bin" / "catalina.sh", "run"], env=os.environ | options, stdout=output, stderr=output
        ) as process,
    ):
        until(lambda: "Server startup in" in log.read_text() or process.poll() is not None, "Tomcat", 120)
        (port,) = (c.laddr.port for c in psutil.Process(process.pid).net_connections() if c.status == "LISTEN")
        process.url, process.log = f"http://127.0.0.1:{port}", log
        yield process
