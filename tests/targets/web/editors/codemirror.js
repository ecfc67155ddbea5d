import { EditorView, basicSetup } from "codemirror";

const extensions = [basicSetup, EditorView.theme({ "&": { height: "200px" } })];
const view = new EditorView({ doc: "Old text", extensions, parent: document.getElementById("editor") });
window.ownText = () => view.state.doc.toString();
