import os
import struct
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsp_server.probes.jvm import perfdata
from nsp_server.probes.jvm.command import Program, program_of
from nsp_server.probes.jvm.location import location_of


@pytest.fixture
def program(tmp_path):
    return lambda line: program_of(line.split(), lambda path: tmp_path / path)


@pytest.mark.parametrize(
    ("line", "main_class"),
    [
        ("-Xmx1g -cp lib/a.jar:classes com.acme.App serve", "com.acme.App"),
        ("--add-opens java.base/java.lang=ALL-UNNAMED --class-path x App", "App"),
        ("-p mods -m acme/com.acme.App", "com.acme.App"),
        ("--module=acme/com.acme.App -jar", "com.acme.App"),
        ("-Dfile=x.java Missing.java", "Missing"),
        ("-jar missing.jar", ""),
        ("@missing -version", ""),
    ],
)
def test_the_main_class_is_found(program, line, main_class):
    assert program(line).main_class == main_class


def test_an_argument_file_is_read(program, tmp_path):
    (tmp_path / "arguments").write_text('# a comment\n-cp "a b.jar"\ncom.acme.App')
    assert program("@arguments other").main_class == "com.acme.App"


def test_a_pipe_is_never_opened(program, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert program("@pipe -jar pipe") == Program()


def test_a_fat_jar_names_its_start_class_and_what_it_bundles(program, tmp_path):
    with zipfile.ZipFile(tmp_path / "app.jar", "w") as jar:
        jar.writestr(
            "META-INF/MANIFEST.MF", "Main-Class: org.springframework.boot.loader.X\nStart-Class: com.acme.App\n"
        )
        jar.writestr("META-INF/maven/com.acme.shop/app/pom.xml", "")
        jar.writestr("META-INF/maven/net.other/lib/pom.xml", "")
    found = program("-jar -Xmx1g app.jar")
    assert (found.main_class, found.packages) == ("com.acme.App", ["com.acme"])
    assert "net.other" in found.libraries and "com.acme.shop" not in found.libraries


@pytest.mark.parametrize(
    ("main_class", "packages"),
    [
        ("App", []),
        ("shop.ui.App", ["shop"]),
        ("de.acme.shop.App", ["de.acme"]),
        ("org.apache.catalina.startup.Bootstrap", ["org.apache.catalina"]),
        ("io.github.ada.shop.App", ["io.github.ada"]),
        ("org.springframework.boot.loader.JarLauncher", []),
    ],
)
def test_the_projects_own_packages(main_class, packages):
    assert Program(main_class).packages == packages


@given(st.integers(0, 2**32 - 1), st.binary(max_size=200))
def test_damaged_counters_never_raise(count, entries):
    header = b"\xca\xfe\xc0\xc0\x01".ljust(24, b"\0") + struct.pack("<II", 32, count)
    assert len(perfdata.parse(header + entries)) <= len(entries)


@pytest.mark.parametrize(
    ("line", "location"),
    [
        ("-Xmx1g -jar app.jar -cp other", "app.jar"),
        ("-cp lib/a.jar:classes shop.App -jar x", "classes"),
        ("--class-path=lib/* shop.App", "lib/b.jar"),
        ("-cp missing shop.App", "missing"),
        ("shop.App", "."),
        ("App.java", "App.java"),
    ],
)
def test_the_location_is_what_holds_the_main_class(tmp_path, line, location):
    (tmp_path / "classes/shop").mkdir(parents=True)
    (tmp_path / "classes/shop/App.class").touch()
    (tmp_path / "lib").mkdir()
    for name, member in (("a", "other/Lib.class"), ("b", "shop/App.class")):
        with zipfile.ZipFile(tmp_path / f"lib/{name}.jar", "w") as jar:
            jar.writestr(member, "")
    assert location_of(line.split(), "shop.App", "", lambda path: tmp_path / path) == str(tmp_path / location)
