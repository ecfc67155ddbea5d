import Quill from "quill";
import "quill/dist/quill.snow.css";

const quill = new Quill("#editor", { theme: "snow" });
quill.setText("Old text");
window.ownText = () => quill.getText().slice(0, -1);
