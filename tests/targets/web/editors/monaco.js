import * as monaco from "monaco-editor";

const editor = monaco.editor.create(document.getElementById("editor"), { value: "Old text" });
window.ownText = () => editor.getValue();
