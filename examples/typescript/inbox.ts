// Lists the apps, reads the demo's inbox, sends a reply with verification, and watches it land.

import { createClient, type Interceptor } from "@connectrpc/connect";
import { createGrpcTransport } from "@connectrpc/connect-node";
import { Outcome } from "./gen/nsp/v1/action_pb.js";
import { SubstrateService } from "./gen/nsp/v1/service_pb.js";

const sendKey: Interceptor = (next) => (request) => {
  request.header.set("x-substrate-key", process.env.NSP_API_KEY ?? "");
  return next(request);
};
const baseUrl = `http://${process.env.NSP_TARGET ?? "127.0.0.1:7843"}`;
const client = createClient(SubstrateService, createGrpcTransport({ baseUrl, interceptors: [sendKey] }));

/** Joins the pages of a state. A very long string continues from one page to the next. */
async function read(appId: string): Promise<Map<string, unknown>> {
  const objects = new Map<string, unknown>();
  let pageToken = "";
  do {
    const { update, nextPageToken } = await client.getState({ appId, pageToken });
    if (update.case !== "state") throw new Error("Only a request with a cursor gets a delta.");
    for (const [key, { kind }] of Object.entries(update.value.objects)) {
      const value = kind.case === "nullValue" ? null : kind.value;
      objects.set(key, update.value.continuedKeys.includes(key) ? `${objects.get(key)}${value}` : value);
    }
    pageToken = nextPageToken;
  } while (pageToken);
  return objects;
}

const text = (value: unknown) => ({ kind: { case: "stringValue" as const, value: String(value) } });

const { apps } = await client.listApps({});
for (const app of apps) console.log(`app: ${app.appName} (pid ${app.pid})`);
const appId = apps.find((app) => app.appName === "Pigeon Mail")?.appId;
if (!appId) throw new Error("No app is named Pigeon Mail. Start the demo.");

const objects = await read(appId);
console.log(`read ${objects.size} values; sent: ${objects.get("inbox.sent_count")}`);

const watching = new AbortController();
const changes = client.watch({ appId, prefix: "inbox.sent_count" }, { signal: watching.signal });
// The watch is live once its snapshot has come.
await changes[Symbol.asyncIterator]().next();

const { result } = await client.execute({
  appId,
  action: "send_reply",
  parameters: { thread_id: text(objects.get("inbox.emails[0].thread_id")), body: text("On it!") },
  verifyExpression: "inbox.sent_count === before.inbox.sent_count + 1",
});
if (!result?.success) throw new Error(`${Outcome[result?.outcome ?? 0]}: ${result?.errorMessage}`);
console.log("reply verified");

for await (const { update } of changes) {
  const sent = update.case === "delta" && update.value.values["inbox.sent_count"];
  if (sent) {
    console.log(`watched; sent: ${sent.kind.value}`);
    break;
  }
}
watching.abort();
