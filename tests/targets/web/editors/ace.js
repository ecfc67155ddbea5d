import ace from "ace-builds";

const editor = ace.edit("editor");
window.ownText = () => editor.getValue();
