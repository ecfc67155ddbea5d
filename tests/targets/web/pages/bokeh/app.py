from bokeh.io import curdoc
from bokeh.layouts import column
from bokeh.models import ColumnDataSource, DataTable, TableColumn, TextInput

source = ColumnDataSource({"animal": ["Heron"]})
field = TextInput()


def add(_attribute, _old, animal):
    if animal:
        source.stream({"animal": [animal]})
        field.value = ""


field.on_change("value", add)
curdoc().add_root(column(field, DataTable(source=source, columns=[TableColumn(field="animal")])))
