const { json } = require("node:stream/consumers");
const { LRUCache } = require("lru-cache");
const NodeCache = require("node-cache");

const recent = new LRUCache({ max: 100 });
const pastes = new NodeCache();

function paste(text) {
  const id = `paste-${pastes.keys().length}`;
  pastes.set(id, { length: text.length });
  recent.set(id, { text });
}

require("node:http")
  .createServer(async (request, response) => {
    if (request.method === "POST") paste((await json(request)).text);
    response.end(JSON.stringify([...recent.values()]));
  })
  .listen(process.argv[2], "127.0.0.1");
