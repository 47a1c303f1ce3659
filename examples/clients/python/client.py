"""Stream a corpus in, prune bags, label with RARU and read the results.

pip install grpcio grpcio-tools
python -m grpc_tools.protoc -I ../../../proto --python_out=. --pyi_out=. --grpc_python_out=. ../../../proto/exnav/v1/*.proto
python client.py 127.0.0.1:50051
"""

import sys

import grpc
from exnav.v1 import (
    bags_pb2,
    corpus_pb2,
    corpus_pb2_grpc,
    exploration_pb2_grpc,
    item_pb2,
    labels_pb2,
    results_pb2,
    session_pb2,
)

CORPUS = "python-example"
THINGS = ["cat", "dog", "horse", "rabbit", "train", "piano", "ladder", "kettle", "bridge", "laptop", "sofa", "violin"]
PLACES = ["garden", "kitchen", "street", "park", "station", "field", "museum", "attic"]


def is_wanted(item: item_pb2.Item) -> bool:
    """Stands in for a person who is looking for animals."""
    return item.metadata["thing"] in THINGS[:4]


def batch(thing: str) -> corpus_pb2.IngestItemsRequest:
    request = corpus_pb2.IngestItemsRequest(corpus_id=CORPUS)
    for place in PLACES:
        content = item_pb2.Content(text=f"A {thing} in the {place}")
        request.items.add(item_id=f"{thing}-{place}", content=content, metadata={"thing": thing})
    return request


def main() -> None:
    channel = grpc.insecure_channel(sys.argv[1])
    corpora = corpus_pb2_grpc.CorpusServiceStub(channel)
    explorer = exploration_pb2_grpc.ExplorationServiceStub(channel)

    corpora.CreateCorpus(corpus_pb2.CreateCorpusRequest(corpus_id=CORPUS, kind=corpus_pb2.CORPUS_KIND_TEXTS))
    job = corpora.IngestItems(map(batch, THINGS)).job
    *_, last = corpora.WatchJob(corpus_pb2.WatchJobRequest(job_id=job.job_id))
    if last.job.state != corpus_pb2.JOB_STATE_DONE:
        sys.exit(last.job.error)

    request = session_pb2.CreateSessionRequest(corpus_id=CORPUS, strategy=session_pb2.STRATEGY_RARU, random_seed=1)
    session_id = explorer.CreateSession(request).session.session_id
    bags = explorer.ListBags(bags_pb2.ListBagsRequest(session_id=session_id)).bags
    unwanted = [bag.bag_id for bag in bags if not any(map(is_wanted, bag.examples))]
    explorer.PruneBags(bags_pb2.PruneBagsRequest(session_id=session_id, bag_ids=unwanted))

    for _ in range(20):
        for example in explorer.NextExamples(labels_pb2.NextExamplesRequest(session_id=session_id)).examples:
            verdict = labels_pb2.VERDICT_RELEVANT if is_wanted(example.item) else labels_pb2.VERDICT_IRRELEVANT
            label = labels_pb2.Label(item_id=example.item.item_id, verdict=verdict)
            explorer.SubmitLabels(labels_pb2.SubmitLabelsRequest(session_id=session_id, labels=[label]))

    for result in explorer.ListResults(results_pb2.ListResultsRequest(session_id=session_id)).results:
        print(f"{result.probability:.2f} {result.item.text}")
    corpora.DeleteCorpus(corpus_pb2.DeleteCorpusRequest(corpus_id=CORPUS))


if __name__ == "__main__":
    main()
