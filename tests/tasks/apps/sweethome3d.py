"""Sweet Home 3D, judged by the plan and the preferences that it saves."""

import zipfile
from xml.etree import ElementTree

from tests.support.tools import need_program
from tests.tasks import desktop
from tests.tasks.task import App, Task, click, fill, press, step

FLAGS = ("-Dcom.eteks.sweethome3d.no3D=true", "-Dsun.java2d.opengl=false")


def start():
    def command(home):
        with zipfile.ZipFile(home / "plan.sh3d", "w") as plan:
            plan.writestr("Home.xml", "<?xml version='1.0'?><home version='7000' name='plan.sh3d'/>")
        return [need_program("sweethome3d"), home / "plan.sh3d"]

    return desktop.program(command, "plan.sh3d", *FLAGS)


def furniture(site):
    try:
        with zipfile.ZipFile(site.home / "plan.sh3d") as plan:
            return [piece.attrib for piece in ElementTree.fromstring(plan.read("Home.xml")).iter("pieceOfFurniture")]
    except zipfile.BadZipFile:
        # It is being saved.
        return []


def preference(site, key):
    files = site.home.glob(".eteks/sweethome3d/preferences.xml")
    return [entry.text for file in files for entry in ElementTree.parse(file).iter("entry") if entry.get("key") == key]


def menu(title, item):
    return [click("menuitem", title), click("menuitem", item)]


TASKS = [
    Task(
        "add-furniture",
        "Add a {piece} from the kitchen's catalog to the plan, and save.",
        [
            click("treeitem", "Kitchen", count=2),
            click("treeitem", "{piece}"),
            *menu("Furniture", "Add to home"),
            press("Control+s"),
        ],
        lambda site, piece: piece in [each["name"] for each in furniture(site)],
        {"piece": ("Cooker", "Dishwasher")},
    ),
    Task(
        "rename-furniture",
        "Rename the {piece} to {name}, and save.",
        [
            click("row", "{piece}"),
            *menu("Furniture", "Modify..."),
            fill("textbox", "Name", "{name}"),
            click("button", "OK"),
            press("Control+s"),
        ],
        lambda site, piece, name: name in [each["name"] for each in furniture(site)],
        {"piece": ("Cooker", "Dishwasher"), "name": ("Old stove", "Washer-up")},
    ),
    Task(
        "move-furniture",
        "Move the first piece of furniture to x = 250, and save.",
        [step("home.furniture[0].setX", arg0=250), *menu("File", "Save")],
        lambda site: [float(each["x"]) for each in furniture(site)][:1] == [250],
        verify="home.furniture[0].x === 250",
    ),
    Task(
        "change-preference",
        "Set the thickness of new walls to {width} cm.",
        [
            *menu("File", "Preferences..."),
            fill("combobox", "Unit", "Centimeter"),
            fill("spinbutton", "New walls thickness", "{width}"),
            click("button", "OK"),
        ],
        lambda site, width: preference(site, "newWallThickness") == [f"{width}.0"],
        {"width": ("12", "30")},
    ),
]

APP = App("Sweet Home 3D", "Swing", start, TASKS, in_browser=False)
