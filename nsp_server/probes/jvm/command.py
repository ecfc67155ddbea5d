"""What a `java` command line runs, and so which classes are the application's own."""

import re
import shlex
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

MAX_FILE_BYTES = 4_000_000

_TAKES_VALUE = frozenset(
    """-cp -classpath --class-path -p --module-path --upgrade-module-path --add-modules --limit-modules --add-reads
    --add-exports --add-opens --patch-module --enable-native-access --source""".split()  # noqa: SIM905
)
# Prefixes that many unrelated projects share, so that a project's own takes one more name.
_UMBRELLAS = frozenset(
    """org.apache org.eclipse io.github com.github com.gitlab net.sf net.sourceforge org.jetbrains com.google com.sun
    org.codehaus org.jboss org.glassfish org.springframework co.uk uk.co com.au""".split()  # noqa: SIM905
)
_LAUNCHERS = ("org.springframework.boot.loader.", "io.quarkus.bootstrap.", "org.jetbrains.kotlin.runner.")
_REVERSED_DOMAIN = re.compile(r"[a-z]{2}|com|org|net|edu|gov|dev|app|info|biz|xyz|tech")
# Well-known libraries. Their objects are machinery, and they are not the application even inside its jar.
LIBRARIES = tuple(
    """android akka ch.qos com.fasterxml com.google.common com.google.gson com.google.inject com.google.protobuf
    com.intellij.rt com.mysql com.squareup com.sun com.zaxxer com.formdev freemarker groovy io.grpc io.javalin
    io.ktor io.micrometer io.micronaut io.netty io.opentelemetry io.prometheus io.quarkus io.reactivex io.smallrye
    io.undertow io.vertx it.unimi jakarta javafx javassist javax jdk kotlin kotlinx lombok net.bytebuddy okhttp3
    okio org.aopalliance org.apache org.aspectj org.bouncycastle org.codehaus org.eclipse.jetty org.glassfish org.h2
    org.hibernate org.hsqldb org.jacoco org.jboss org.jolokia org.junit org.objectweb org.postgresql
    org.reactivestreams org.slf4j org.springframework org.sqlite org.thymeleaf org.w3c org.xml org.xnio org.yaml
    picocli reactor retrofit2 scala sun""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Program:
    # Empty where it is not known.
    main_class: str = ""
    # Packages that a fat jar has from other projects.
    bundled: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.main_class.rpartition(".")[2]

    @property
    def packages(self) -> list[str]:
        """The project's own prefix, judged by its main class."""
        names = self.main_class.split(".")[:-1]
        if not names or self.main_class.startswith(_LAUNCHERS):
            return []
        length = 3 if ".".join(names[:2]) in _UMBRELLAS else 2 if _REVERSED_DOMAIN.fullmatch(names[0]) else 1
        return [".".join(names[:length])]

    @property
    def libraries(self) -> list[str]:
        own = tuple(f"{package}." for package in self.packages)
        return [*LIBRARIES, *(group for group in self.bundled if not f"{group}.".startswith(own))]


def program_of(arguments: Sequence[str], locate: Callable[[str], Path]) -> Program:
    """`arguments` follow `java`. `locate` gives a path as the program itself would see it."""
    words = expanded(arguments, locate)
    for word in words:
        if word == "-jar":
            return _of_jar(locate(next((word for word in words if not word.startswith("-")), "")))
        if word in ("-m", "--module") or word.startswith("--module="):
            return Program((word.partition("=")[2] or next(words, "")).rpartition("/")[2])
        if word in _TAKES_VALUE:
            next(words, None)
        elif word.endswith(".java") and not word.startswith("-"):
            package = re.search(r"^\s*package\s+([\w.]+)\s*;", _text_of(locate(word)), re.MULTILINE)
            return Program(f"{package[1]}.{Path(word).stem}" if package else Path(word).stem)
        elif not word.startswith("-"):
            return _of_jar(locate(word)) if word.endswith(".jar") else Program(word.replace("/", "."))
    return Program()


def expanded(arguments: Sequence[str], locate: Callable[[str], Path]) -> Iterator[str]:
    """The arguments, with the words of each `@file` in its place."""
    for argument in arguments:
        if not argument.startswith("@"):
            yield argument
            continue
        try:
            yield from shlex.split(_text_of(locate(argument[1:])), comments=True)
        except ValueError:
            continue


def _text_of(path: Path) -> str:
    try:
        # Opening a pipe would wait, and take the program's input.
        return path.read_text(errors="replace") if path.is_file() and path.stat().st_size < MAX_FILE_BYTES else ""
    except OSError:
        return ""


def _of_jar(path: Path) -> Program:
    if not path.is_file():
        return Program()
    try:
        with zipfile.ZipFile(path) as jar, jar.open("META-INF/MANIFEST.MF") as file:
            manifest = re.sub(r"\r?\n ", "", file.read(MAX_FILE_BYTES).decode(errors="replace"))
            groups = {name.split("/")[2] for name in jar.namelist() if re.match(r"META-INF/maven/[^/]+/.", name)}
    except (OSError, KeyError, zipfile.BadZipFile):
        return Program()
    headers = dict(re.findall(r"^([\w-]+): *(\S+)", manifest, re.MULTILINE))
    main_class = headers.get("Start-Class") or headers.get("Main-Class", "")
    return Program(main_class, tuple(sorted(groups)) if len(groups) > 1 else ())
