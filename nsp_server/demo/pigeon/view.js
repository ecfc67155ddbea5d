// Draws the inbox, touching only the rows that changed.
/* global pigeon */

(() => {
  const list = document.querySelector("tbody");
  const search = document.querySelector("input");
  const template = document.querySelector("template").content.firstElementChild;
  let rows = new Map();

  function newRow(message) {
    const row = template.cloneNode(true);
    row.id = message.id;
    row.cells[0].textContent = message.from;
    row.cells[1].textContent = message.subject;
    return row;
  }

  function draw() {
    const wanted = search.value.toLowerCase();
    const shown = pigeon.messages.filter((m) => !wanted || `${m.from} ${m.subject}`.toLowerCase().includes(wanted));
    const drawn = rows;
    rows = new Map(shown.map((message) => [message, drawn.get(message) ?? newRow(message)]));
    for (const [message, row] of drawn) if (!rows.has(message)) row.remove();
    let next = list.firstElementChild;
    for (const [message, row] of rows) {
      const status = message.is_read ? "read" : "unread";
      if (row.className !== status) row.className = row.cells[2].textContent = status;
      if (row === next) next = next.nextElementSibling;
      else list.insertBefore(row, next);
    }
    document.querySelector("output").textContent = `${pigeon.unreadCount} unread, ${pigeon.sentCount} sent`;
  }

  list.addEventListener("click", ({ target }) => {
    const id = target.closest("tr").id;
    if (target.name === "read") pigeon.markRead(id);
    if (target.name === "archive") pigeon.archive(id);
  });
  search.addEventListener("input", draw);
  location.hash ||= "inbox";
  pigeon.subscribe(draw);
})();
