const http = require("node:http");
const { WebSocketServer } = require("ws");

const rooms = { lobby: { topic: "Anything", messages: [] } };
const server = http.createServer((request, response) => response.end(JSON.stringify(rooms)));
const sockets = new WebSocketServer({ server });

function announce(text) {
  rooms.lobby.messages.push({ text });
  for (const client of sockets.clients) client.send(text);
}

sockets.on("connection", (socket) => socket.on("message", (data) => announce(String(data))));
server.listen(process.argv[2], "127.0.0.1");
