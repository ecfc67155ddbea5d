// Inbox lists the apps, reads the demo's inbox, sends a reply with verification, and watches it land.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"time"

	nsp "example.com/inbox/gen/nsp/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	target := cmp.Or(os.Getenv("NSP_TARGET"), "127.0.0.1:7843")
	conn, err := grpc.NewClient(target, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer conn.Close()
	client := nsp.NewSubstrateServiceClient(conn)
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	ctx = metadata.AppendToOutgoingContext(ctx, "x-substrate-key", os.Getenv("NSP_API_KEY"))

	listed, err := client.ListApps(ctx, &nsp.ListAppsRequest{})
	if err != nil {
		return err
	}
	var appID string
	for _, app := range listed.Apps {
		fmt.Printf("app: %s (pid %d)\n", app.AppName, app.Pid)
		if app.AppName == "Pigeon Mail" {
			appID = app.AppId
		}
	}
	if appID == "" {
		return errors.New("no app is named Pigeon Mail; start the demo")
	}

	objects, err := read(ctx, client, appID)
	if err != nil {
		return err
	}
	fmt.Printf("read %d values; sent: %d\n", len(objects), objects["inbox.sent_count"].GetIntValue())

	changes, err := client.Watch(ctx, &nsp.WatchRequest{AppId: appID, Prefix: "inbox.sent_count"})
	if err != nil {
		return err
	}
	// The watch is live once its snapshot has come.
	if _, err := changes.Recv(); err != nil {
		return err
	}

	reply, err := client.Execute(ctx, &nsp.ExecuteRequest{
		AppId:            appID,
		Action:           "send_reply",
		Parameters:       map[string]*nsp.Value{"thread_id": objects["inbox.emails[0].thread_id"], "body": text("On it!")},
		VerifyExpression: "inbox.sent_count === before.inbox.sent_count + 1",
	})
	if err != nil {
		return err
	}
	if !reply.Result.Success {
		return fmt.Errorf("%s: %s", reply.Result.Outcome, reply.Result.GetErrorMessage())
	}
	fmt.Println("reply verified")

	for {
		change, err := changes.Recv()
		if err != nil {
			return err
		}
		if sent, ok := change.GetDelta().GetValues()["inbox.sent_count"]; ok {
			fmt.Printf("watched; sent: %d\n", sent.GetIntValue())
			return nil
		}
	}
}

// read joins the pages of a state. A very long string continues from one page to the next.
func read(ctx context.Context, client nsp.SubstrateServiceClient, appID string) (map[string]*nsp.Value, error) {
	objects := map[string]*nsp.Value{}
	request := &nsp.GetStateRequest{AppId: appID}
	for {
		reply, err := client.GetState(ctx, request)
		if err != nil {
			return nil, err
		}
		page := reply.GetState()
		for _, key := range page.ContinuedKeys {
			page.Objects[key] = text(objects[key].GetStringValue() + page.Objects[key].GetStringValue())
		}
		maps.Copy(objects, page.Objects)
		if request.PageToken = reply.NextPageToken; request.PageToken == "" {
			return objects, nil
		}
	}
}

func text(s string) *nsp.Value {
	return &nsp.Value{Kind: &nsp.Value_StringValue{StringValue: s}}
}
