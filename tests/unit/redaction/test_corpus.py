"""Both directions of redaction, scored on the settings of real apps. `-s` prints the scores."""

import base64
import random
import re
import string
import uuid
from pathlib import Path

import pytest

from nsp_server.engine.intake import Intake
from nsp_server.model import keys
from nsp_server.model.capture import Capture
from nsp_server.redaction import hinted
from nsp_server.redaction.redactor import Redactor
from nsp_server.redaction.text import scrub

LINES = Path(__file__).with_name("corpus.tsv").read_text().splitlines()


def made_up(kind, chance):
    def of(alphabet, length):
        return "".join(chance.choices(alphabet, k=length))

    letters = string.ascii_letters + string.digits
    encoded = base64.b64encode(chance.randbytes(32)).decode()
    return {
        "word": chance.choice(["sunshine", "letmein", "swordfish", "Dragonfly"]),
        "phrase": "correct-horse-battery-staple",
        "mixed": chance.choice(["Summer2024!", "hunter22", "Tr0ub4dor*3"]),
        "digits": of("123456789", 6),
        "hex": of("0123456789abcdef", 32),
        "random": of(letters, 36),
        "base64": encoded,
        "uuid": str(uuid.UUID(int=chance.getrandbits(128))),
        "basic": base64.b64encode(b"ann:swordfish").decode(),
        "jwt": f"eyJ{of(letters, 33)}.eyJ{of(letters, 60)}.{of(letters, 43)}",
        "bcrypt": f"$2b$10${of(letters, 53)}",
        "pem": f"-----BEGIN PRIVATE KEY-----{encoded}-----END PRIVATE KEY-----",
        "certificate": f"-----BEGIN CERTIFICATE-----{encoded}-----END CERTIFICATE-----",
    }.get(kind)


def spellings(name):
    """A dotted name is kept whole in a table of properties, or as nested objects."""
    steps = [int(step) if step.isdigit() else step for step in re.findall(r"[^.\[\]]+", name or "text")]
    return {keys.join(["settings", *steps]), keys.child("settings", name or "text")}


def is_right(line):
    label, name, template = line.split("\t")
    chance, planted = random.Random(line), []

    def fill(placeholder):
        planted.append(made_up(placeholder[1], chance))
        return planted[-1] or placeholder[0]

    value = re.sub(r"<(\w+)>", fill, template.replace("\\n", "\n"))
    shown = [Intake(Redactor()).admit(Capture(True, {key: value}), None, {}).values.get(key) for key in spellings(name)]
    if label == "show":
        return set(shown) == {value}
    secret = next(filter(None, planted))
    pieces = [secret[start : start + 6] for start in range(len(secret) - 5)]
    return not any(piece in text for text in shown for piece in pieces if piece not in template)


@pytest.mark.parametrize("label", ["hide", "show"])
def test_98_in_100_are_judged_rightly(label):
    lines = [line for line in LINES if line.startswith(label)]
    wrong = [line for line in lines if not is_right(line)]
    print(f"\n{label}: {len(lines) - len(wrong)} of {len(lines)}", *wrong, sep="\n")
    assert len(wrong) <= 0.02 * len(lines)


def test_a_long_text_hides_what_its_lines_would(monkeypatch):
    chance = random.Random(1)
    rows = [line.split("\t")[1:] for line in LINES if "\t" in line]
    forms = ("{}={}", '"{}": "{}"', "--{} {}", "the {} is {}")
    lines = [chance.choice(forms).format(row[0], row[-1]) for row in rows]
    lines = [re.sub(r"<(\w+)>", lambda kind: made_up(kind[1], chance) or kind[0], line) for line in lines]
    text = f"\n{'İ ' * 600}\n".join(lines)
    shown = scrub(text)
    monkeypatch.setattr(hinted, "MIN_LENGTH", len(text) * 2)
    assert shown == scrub(text)
    assert shown.count("[redacted]") > 200
