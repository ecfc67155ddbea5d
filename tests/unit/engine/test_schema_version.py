import pytest

from nsp_server.engine.intake import Intake
from nsp_server.engine.schema import SchemaVersion
from nsp_server.model.actions import ActionSchema
from nsp_server.model.capture import Capture
from nsp_server.redaction.redactor import Redactor
from nsp_server.store.database import open_database
from nsp_server.store.identities import Identities
from tests.support.states import flatten

FIRST = {"title": "Mail", "rows": [{"subject": "Hi"}], "drafts": [], "open": None, "by_id": {"m1001": {"seen": True}}}


@pytest.fixture
def version_after(tmp_path):
    """Each call is a new daemon that meets the app in this state."""

    def meet(tree, description="Sends"):
        database = open_database(tmp_path / "nsp.db")
        version, intake = SchemaVersion("app", Identities(database)), Intake(Redactor())
        shapes = intake.admit(Capture(full=True, values=flatten("app", tree)), None, {}).new_shapes
        actions = {"send": ActionSchema(name="send", description=description)}
        version.learn(shapes, actions, intake.labelled, just_loaded=True)
        database.close()
        return str(version)

    assert meet(FIRST) == "1.0.0"
    return meet


@pytest.mark.parametrize(
    "change",
    [
        {"rows": []},
        {"rows": [None, {"subject": "a"}, {"subject": None}]},
        {"drafts": [{"body": "x"}]},
        {"open": {"subject": "Hi"}},
        {"title": None},
        {"by_id": {"m2002": {"seen": False}}},
    ],
)
def test_other_data_is_the_same_version(version_after, change):
    assert version_after(FIRST | change) == "1.0.0"


def test_a_corrected_label_is_a_patch(version_after):
    assert version_after(FIRST, "Sends a mail") == "1.0.1"


def test_a_new_key_is_minor_and_is_remembered(version_after):
    assert version_after(FIRST | {"theme": "dark"}) == "1.1.0"
    assert version_after(FIRST) == "1.1.0"


def test_a_renamed_key_is_major(version_after):
    assert version_after({name.replace("title", "heading"): value for name, value in FIRST.items()}) == "2.0.0"
