import sys

from nicegui import ui


@ui.page("/")
def sightings():
    def add():
        table.add_row({"animal": field.value})
        field.value = ""

    field = ui.input("Animal").on("keydown.enter", add)
    table = ui.table(columns=[{"name": "animal", "label": "Animal", "field": "animal"}], rows=[], row_key="animal")


ui.run(host="127.0.0.1", port=int(sys.argv[1]), show=False, reload=False)
