import { registerRichText } from "@lexical/rich-text";
import { $createParagraphNode, $createTextNode, $getRoot, createEditor } from "lexical";

const root = document.getElementById("editor");
root.contentEditable = true;
const editor = createEditor({ namespace: "test" });
editor.setRootElement(root);
registerRichText(editor);
editor.update(() => $getRoot().append($createParagraphNode().append($createTextNode("Old text"))));
window.ownText = () => editor.read(() => $getRoot().getTextContent().replaceAll("\n\n", "\n"));
