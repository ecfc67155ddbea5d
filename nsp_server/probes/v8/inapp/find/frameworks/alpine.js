// Alpine keeps each component's data on its element.
const { fieldsOf, membersOf, offerComponents } = require("find/components");
const { labelOf } = require("find/screen");

function find({ expandos }, found) {
  const components = expandos
    .filter(([element, name]) => name === "_x_dataStack" && element.hasAttribute("x-data"))
    .map(([element]) => {
      const [data] = element._x_dataStack;
      const type = element.getAttribute("x-data");
      const name = /^\w+/.exec(type)?.[0] ?? (element.id ? labelOf(element) : "");
      return {
        id: data,
        isLive: () => element.isConnected,
        type,
        name,
        props: () => ({}),
        fields: fieldsOf(() => data),
        methods: membersOf(data).methods,
      };
    });
  offerComponents(components, found);
}

module.exports = { find };
