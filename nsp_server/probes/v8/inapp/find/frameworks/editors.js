// Text editors keep their text in ropes and piece tables, so each is asked for it: Monaco, CodeMirror,
// ProseMirror and Lexical. Each edit makes a new document, so the text is always taken from the editor itself.
const { attempt, hasMethods, peek } = require("reflect");

const MAX_EDITORS = 200;
const TEXT = [{ name: "text", type_name: "string" }];

const plain = (editor, isLive) => ({
  isLive,
  read: () => editor.getValue(),
  write: (text) => void editor.setValue(text),
});
const textOf = ({ text, children }) => text ?? children?.map(textOf).join(children[0]?.children ? "\n" : "") ?? "";
const proseMirror = ({ node }) => node.textBetween(0, node.content.size, "\n");

function codeMirror(view, isLive) {
  const write = (insert) => view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } });
  return { isLive, read: () => view.state.doc.toString(), write };
}

const ofModel = (model) => plain(model, () => !model.isDisposed());

function editorsOf({ windows, expandos }) {
  const editors = [];
  for (const window of windows) {
    if (peek(window, "monaco")) editors.push(...(attempt(() => window.monaco.editor.getModels().map(ofModel)) ?? []));
  }
  for (const [element, name] of expandos) {
    const isLive = () => element.isConnected;
    if (name === "CodeMirror" && hasMethods(element.CodeMirror, "getValue"))
      editors.push(plain(element.CodeMirror, isLive));
    else if (/^cm(?:View|Tile)$/.test(name) && element.classList.contains("cm-content") && element[name].view) {
      editors.push(codeMirror(element[name].view, isLive));
    } else if (name === "pmViewDesc" && element.classList.contains("ProseMirror")) {
      editors.push({ isLive, read: () => proseMirror(element.pmViewDesc) });
    } else if (name === "__lexicalEditor" && element[name]) {
      editors.push({ isLive, read: () => textOf(element[name].getEditorState().toJSON().root) });
    }
  }
  return editors.slice(0, MAX_EDITORS);
}

function find(site, found) {
  const editors = editorsOf(site);
  if (!editors.length) return;
  const get = () => editors.map(({ read }) => ({ text: attempt(read) }));
  const isLive = () => editors.every((editor) => editor.isLive());
  found.state({ id: "editors", source: "store", path: ["editors"], get, isLive });
  for (const [i, { write }] of editors.slice(0, 20).entries())
    if (write) found.action({ path: ["editors", i, "setValue"], parameters: TEXT, bind: () => write, isLive });
}

module.exports = { find };
