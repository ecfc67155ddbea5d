import sys

from dash import Dash, Input, Output, State, dcc, html

app = Dash()
app.layout = [dcc.Input(id="animal", value=""), html.Ul(id="sightings", children=[])]


@app.callback(
    Output("sightings", "children"),
    Output("animal", "value"),
    Input("animal", "n_submit"),
    State("animal", "value"),
    State("sightings", "children"),
    prevent_initial_call=True,
)
def add(_, animal, sightings):
    return [*sightings, html.Li(animal)], ""


app.run(host="127.0.0.1", port=int(sys.argv[1]))
