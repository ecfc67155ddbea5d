import { baseKeymap } from "prosemirror-commands";
import { keymap } from "prosemirror-keymap";
import { schema } from "prosemirror-schema-basic";
import { EditorState } from "prosemirror-state";
import { EditorView } from "prosemirror-view";
import "prosemirror-view/style/prosemirror.css";

const doc = schema.node("doc", null, schema.node("paragraph", null, schema.text("Old text")));
const state = EditorState.create({ doc, plugins: [keymap(baseKeymap)] });
const view = new EditorView(document.getElementById("editor"), { state });
window.ownText = () => view.state.doc.textBetween(0, view.state.doc.content.size, "\n", "\n");
