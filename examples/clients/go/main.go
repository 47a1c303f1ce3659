// Stream a corpus in, prune bags, label with RARU and read the results.
//
// With buf, protoc-gen-go and protoc-gen-go-grpc installed:
//
//	buf generate && go mod tidy && go run . 127.0.0.1:50051
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"

	exnav "example/exnav/v1"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

const corpus = "go-example"

var things = []string{"cat", "dog", "horse", "rabbit", "train", "piano", "ladder", "kettle", "bridge", "laptop", "sofa", "violin"}
var places = []string{"garden", "kitchen", "street", "park", "station", "field", "museum", "attic"}

// isWanted stands in for a person who is looking for animals.
func isWanted(item *exnav.Item) bool {
	return slices.Contains(things[:4], item.Metadata["thing"])
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	ctx := context.Background()
	conn := must(grpc.NewClient(os.Args[1], grpc.WithTransportCredentials(insecure.NewCredentials())))
	defer conn.Close()
	corpora, explorer := exnav.NewCorpusServiceClient(conn), exnav.NewExplorationServiceClient(conn)

	must(corpora.CreateCorpus(ctx, &exnav.CreateCorpusRequest{CorpusId: corpus, Kind: exnav.CorpusKind_CORPUS_KIND_TEXTS}))
	stream := must(corpora.IngestItems(ctx))
	for _, thing := range things {
		batch := &exnav.IngestItemsRequest{CorpusId: corpus}
		for _, place := range places {
			batch.Items = append(batch.Items, &exnav.NewItem{
				ItemId:   thing + "-" + place,
				Content:  &exnav.Content{Content: &exnav.Content_Text{Text: fmt.Sprintf("A %s in the %s", thing, place)}},
				Metadata: map[string]string{"thing": thing},
			})
		}
		if stream.Send(batch) != nil {
			break // CloseAndRecv gives the cause.
		}
	}
	job := must(stream.CloseAndRecv()).Job
	for updates := must(corpora.WatchJob(ctx, &exnav.WatchJobRequest{JobId: job.JobId})); job.State != exnav.JobState_JOB_STATE_DONE; {
		if job = must(updates.Recv()).Job; job.Error != "" {
			log.Fatal(job.Error)
		}
	}

	session := must(explorer.CreateSession(ctx, &exnav.CreateSessionRequest{CorpusId: corpus, Strategy: exnav.Strategy_STRATEGY_RARU})).Session.SessionId
	prune := &exnav.PruneBagsRequest{SessionId: session}
	for _, bag := range must(explorer.ListBags(ctx, &exnav.ListBagsRequest{SessionId: session})).Bags {
		if !slices.ContainsFunc(bag.Examples, isWanted) {
			prune.BagIds = append(prune.BagIds, bag.BagId)
		}
	}
	must(explorer.PruneBags(ctx, prune))

	for range 20 {
		for _, example := range must(explorer.NextExamples(ctx, &exnav.NextExamplesRequest{SessionId: session})).Examples {
			label := &exnav.Label{ItemId: example.Item.ItemId, Verdict: exnav.Verdict_VERDICT_IRRELEVANT}
			if isWanted(example.Item) {
				label.Verdict = exnav.Verdict_VERDICT_RELEVANT
			}
			must(explorer.SubmitLabels(ctx, &exnav.SubmitLabelsRequest{SessionId: session, Labels: []*exnav.Label{label}}))
		}
	}

	for _, result := range must(explorer.ListResults(ctx, &exnav.ListResultsRequest{SessionId: session})).Results {
		fmt.Printf("%.2f %s\n", result.Probability, result.Item.Text)
	}
	must(corpora.DeleteCorpus(ctx, &exnav.DeleteCorpusRequest{CorpusId: corpus}))
}
