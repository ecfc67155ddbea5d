const editor = document.getElementById("editor");
editor.contentEditable = true;
editor.textContent = "Old text";
window.ownText = () => editor.innerText.trimEnd();
