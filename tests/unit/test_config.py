import pytest

from nsp_server.config import Config, load_config
from nsp_server.model.errors import SetupError

TEXT = "cache_ms = 100\n[limits]\nwatchers = 5\n"


def test_no_file_means_the_defaults(tmp_path):
    assert load_config(tmp_path / "config.toml") == Config()


def test_a_file_from_notepad_reads_like_a_clean_one(tmp_path):
    (path := tmp_path / "config.toml").write_text(TEXT, encoding="utf-8-sig", newline="\r\n")
    config = load_config(path)
    assert (config.cache_ms, config.limits.watchers) == (100, 5)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TEXT.encode("utf-16"), "Save it as UTF-8"),
        (b"cache_msec = 1", "cache_msec"),
        (b"[limits]\nwatchers = -1", "limits.watchers"),
        (b"port = 1\nport = 2\n", "line 2"),
    ],
)
def test_a_bad_file_names_its_fault(tmp_path, content, cause):
    (path := tmp_path / "config.toml").write_bytes(content)
    with pytest.raises(SetupError, match=cause):
        load_config(path)
