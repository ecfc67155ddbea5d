import { json } from "node:stream/consumers";
import Koa from "koa";
import { allLinks, shorten } from "./links.mjs";

const app = new Koa();
app.use(async (context) => {
  if (context.method === "POST") shorten((await json(context.req)).text);
  context.body = allLinks();
});
app.listen(process.argv[2], "127.0.0.1");
