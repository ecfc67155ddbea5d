// Text editors keep their text in ropes and piece tables, so each is asked for it: Monaco and CodeMirror.
const { attempt, hasMethods, peek } = require("reflect");

const MAX_EDITORS = 200;
const TEXT = [{ name: "text", type_name: "string" }];

const plain = (editor) => ({ id: editor, read: () => editor.getValue(), write: (text) => void editor.setValue(text) });

function codeMirror(view) {
  const write = (insert) => view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } });
  return { id: view, read: () => view.state.doc.toString(), write };
}

function editorsOf({ windows, expandos }) {
  const editors = [];
  for (const window of windows) {
    if (peek(window, "monaco")) editors.push(...(attempt(() => window.monaco.editor.getModels().map(plain)) ?? []));
  }
  for (const [element, name] of expandos) {
    if (name === "CodeMirror" && hasMethods(element.CodeMirror, "getValue")) editors.push(plain(element.CodeMirror));
    else if (/^cm(?:View|Tile)$/.test(name) && element.classList.contains("cm-content") && element[name].view) {
      editors.push(codeMirror(element[name].view));
    }
  }
  return editors.slice(0, MAX_EDITORS);
}

function find(site, found) {
  const editors = editorsOf(site);
  if (!editors.length) return;
  found.state({ id: "editors", path: ["editors"], get: () => editors.map(({ read }) => ({ text: attempt(read) })) });
  editors
    .slice(0, 20)
    .forEach(({ write }, i) => found.action({ path: ["editors", i, "setValue"], parameters: TEXT, bind: () => write }));
}

module.exports = { find };
