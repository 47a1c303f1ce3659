// Stream a corpus in, prune bags, label with RARU and read the results.
//
//   npm install && node client.js 127.0.0.1:50051

import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import loader from "@grpc/proto-loader";

const corpusId = "node-example";
const things = ["cat", "dog", "horse", "rabbit", "train", "piano", "ladder", "kettle", "bridge", "laptop", "sofa", "violin"];
const places = ["garden", "kitchen", "street", "park", "station", "field", "museum", "attic"];
// Stands in for a person who is looking for animals.
const isWanted = (item) => things.slice(0, 4).includes(item.metadata.thing);

const includeDirs = [fileURLToPath(new URL("../../../proto", import.meta.url))];
const protos = await loader.load(["exnav/v1/corpus.proto", "exnav/v1/exploration.proto"], { includeDirs, enums: String, defaults: true });
const { CorpusService, ExplorationService } = grpc.loadPackageDefinition(protos).exnav.v1;
const [corpora, explorer] = [CorpusService, ExplorationService].map((Service) => new Service(process.argv[2], grpc.credentials.createInsecure()));
const call = (client, method, request) => promisify(client[method]).call(client, request);

await call(corpora, "createCorpus", { corpusId, kind: "CORPUS_KIND_TEXTS" });
const batches = things.map((thing) => ({
  corpusId,
  items: places.map((place) => ({ itemId: `${thing}-${place}`, content: { text: `A ${thing} in the ${place}` }, metadata: { thing } })),
}));
let { job } = await promisify((done) => Readable.from(batches).pipe(corpora.ingestItems(done)))();
for await (const update of corpora.watchJob({ jobId: job.jobId })) job = update.job;
if (job.state !== "JOB_STATE_DONE") throw new Error(job.error);

const { sessionId } = (await call(explorer, "createSession", { corpusId, strategy: "STRATEGY_RARU", randomSeed: 1 })).session;
const { bags } = await call(explorer, "listBags", { sessionId });
await call(explorer, "pruneBags", { sessionId, bagIds: bags.filter((bag) => !bag.examples.some(isWanted)).map((bag) => bag.bagId) });

for (let asked = 0; asked < 20; asked++) {
  for (const { item } of (await call(explorer, "nextExamples", { sessionId })).examples) {
    const verdict = isWanted(item) ? "VERDICT_RELEVANT" : "VERDICT_IRRELEVANT";
    await call(explorer, "submitLabels", { sessionId, labels: [{ itemId: item.itemId, verdict }] });
  }
}

for (const { item, probability } of (await call(explorer, "listResults", { sessionId })).results) console.log(probability.toFixed(2), item.text);
await call(corpora, "deleteCorpus", { corpusId });
