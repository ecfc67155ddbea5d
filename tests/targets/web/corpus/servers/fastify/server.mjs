import Fastify from "fastify";

class Jobs {
  #waiting = [];

  enqueue(title) {
    this.#waiting.push({ title, attempts: 0 });
  }

  list() {
    return this.#waiting;
  }
}

const app = Fastify();
app.decorate("jobs", new Jobs());
app.register(async (routes) => {
  routes.get("/", async () => routes.jobs.list());
  routes.post("/", async (request) => routes.jobs.enqueue(request.body.text) ?? {});
});
await app.listen({ port: Number(process.argv[2]), host: "127.0.0.1" });
