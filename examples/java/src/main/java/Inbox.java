import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.Metadata;
import io.grpc.stub.MetadataUtils;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import nsp.v1.ExecuteRequest;
import nsp.v1.GetStateRequest;
import nsp.v1.ListAppsRequest;
import nsp.v1.SubstrateServiceGrpc;
import nsp.v1.SubstrateServiceGrpc.SubstrateServiceBlockingStub;
import nsp.v1.Value;
import nsp.v1.WatchRequest;

/** Lists the apps, reads the demo's inbox, sends a reply with verification, and watches it land. */
public final class Inbox {
  private Inbox() {}

  public static void main(String[] args) {
    var target = System.getenv().getOrDefault("NSP_TARGET", "127.0.0.1:7843");
    var headers = new Metadata();
    headers.put(
        Metadata.Key.of("x-substrate-key", Metadata.ASCII_STRING_MARSHALLER),
        System.getenv().getOrDefault("NSP_API_KEY", ""));
    var channel =
        Grpc.newChannelBuilder(target, InsecureChannelCredentials.create())
            .intercept(MetadataUtils.newAttachHeadersInterceptor(headers))
            .build();
    try {
      run(SubstrateServiceGrpc.newBlockingStub(channel).withDeadlineAfter(1, TimeUnit.MINUTES));
    } finally {
      channel.shutdownNow();
    }
  }

  private static void run(SubstrateServiceBlockingStub client) {
    var apps = client.listApps(ListAppsRequest.getDefaultInstance()).getAppsList();
    apps.forEach(app -> System.out.println("app: " + app.getAppName() + " (pid " + app.getPid() + ")"));
    var appId =
        apps.stream()
            .filter(app -> app.getAppName().equals("Pigeon Mail"))
            .findFirst()
            .orElseThrow(() -> new IllegalStateException("No app is named Pigeon Mail. Start the demo."))
            .getAppId();

    var objects = read(client, appId);
    System.out.println("read " + objects.size() + " values; sent: " + objects.get("inbox.sent_count").getIntValue());

    var changes = client.watch(WatchRequest.newBuilder().setAppId(appId).setPrefix("inbox.sent_count").build());
    // The watch is live once its snapshot has come.
    changes.next();

    var request =
        ExecuteRequest.newBuilder()
            .setAppId(appId)
            .setAction("send_reply")
            .putParameters("thread_id", objects.get("inbox.emails[0].thread_id"))
            .putParameters("body", text("On it!"))
            .setVerifyExpression("inbox.sent_count === before.inbox.sent_count + 1");
    var result = client.execute(request.build()).getResult();
    if (!result.getSuccess()) {
      throw new IllegalStateException(result.getOutcome() + ": " + result.getErrorMessage());
    }
    System.out.println("reply verified");

    Value sent = null;
    while (sent == null) {
      sent = changes.next().getDelta().getValuesMap().get("inbox.sent_count");
    }
    System.out.println("watched; sent: " + sent.getIntValue());
  }

  /** Joins the pages of a state. A very long string continues from one page to the next. */
  private static Map<String, Value> read(SubstrateServiceBlockingStub client, String appId) {
    var objects = new HashMap<String, Value>();
    var request = GetStateRequest.newBuilder().setAppId(appId);
    do {
      var reply = client.getState(request.build());
      reply.getState().getObjectsMap().forEach((key, value) ->
          objects.merge(key, value, (start, rest) -> text(start.getStringValue() + rest.getStringValue())));
      request.setPageToken(reply.getNextPageToken());
    } while (!request.getPageToken().isEmpty());
    return objects;
  }

  private static Value text(String text) {
    return Value.newBuilder().setStringValue(text).build();
  }
}
