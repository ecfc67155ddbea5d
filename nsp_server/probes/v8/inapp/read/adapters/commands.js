// Lumino's command registry, which JupyterLab and its kin are driven by.
const { hasMethods, peek } = require("reflect");

function actions(registry) {
  return registry.listCommands().map((id) => ({
    path: [id],
    call: (values) => registry.execute(id, values),
    parameters: [{ name: "args", type_name: "object", required: false }],
  }));
}

module.exports = [
  {
    marker: "listCommands",
    is: (registry) =>
      hasMethods(registry, "listCommands", "execute", "addCommand") && Boolean(peek(registry, "_commands")),
    cell: () => undefined,
    store: () => "commands",
    methods: ["execute"],
    hidesOwnMethods: true,
    actions,
  },
];
