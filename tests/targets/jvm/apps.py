"""The programs that need a screen, a port or libraries. Third-party ones are started by their own scripts."""

import json
import os
import shutil
import subprocess
import urllib.request
from contextlib import contextmanager

import psutil

from tests.support.browser import until
from tests.support.tools import CACHE, need_cached, need_program
from tests.targets.jvm import jdks
from tests.targets.jvm.program import java


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def display(size="900x700"):
    """The environment of a program on a screen of its own."""
    command = [need_program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", f"{size}x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}"}
        finally:
            server.terminate()


@contextmanager
def office(toolkit, *arguments):
    """The same screen in "swing" or "javafx"."""
    if toolkit == "swing":
        classes, main_class = jdks.compiled("office"), "office.Office"
    else:
        libraries = need_cached("javafx")
        classes, main_class = f"{jdks.compiled('notes', 17, libraries)}:{libraries}/*", "notes.Office"
    flags = ["-Dprism.order=sw", "-Dfile.encoding=UTF-8", f"-Djavafx.cachedir={CACHE / 'javafx-libraries'}"]
    with display() as screen, java(classes, main_class, *arguments, flags=flags, env=screen) as app:
        yield app


def orders_command(folder, port):
    libraries = need_cached("spring")
    classes = f"{jdks.compiled('orders', 17, libraries)}:{libraries}/*"
    settings = {
        "server.address": "127.0.0.1",
        "server.port": port,
        "spring.datasource.url": f"jdbc:h2:file:{folder}/orders;WRITE_DELAY=0",
        "spring.jpa.hibernate.ddl-auto": "update",
    }
    options = [f"--{name}={value}" for name, value in settings.items()]
    return [jdks.java(17), *jdks.LIGHT, f"-Djava.io.tmpdir={folder}", "-cp", classes, "orders.Orders", *options]


@contextmanager
def orders(folder):
    """Our Spring Boot app, whose address is `.url`."""
    log = folder / "output.log"
    with log.open("w") as output, running(orders_command(folder, 0), stdout=output, stderr=output) as process:
        until(lambda: "\nready" in log.read_text() or process.poll() is not None, "Spring Boot", 300)
        process.url = url_of(process)
        yield process


def url_of(process):
    (port,) = (c.laddr.port for c in psutil.Process(process.pid).net_connections() if c.status == "LISTEN")
    return f"http://127.0.0.1:{port}"


def json_at(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
        return json.load(response)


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
        process.url, process.log = url_of(process), log
        yield process
