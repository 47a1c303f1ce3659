#!/usr/bin/env bash
# Stream a corpus in, prune bags, label with RARU and read the results, with curl or grpcurl, and jq.
#
#   ./client.sh curl 127.0.0.1:50051
#   ./client.sh grpcurl 127.0.0.1:50051
set -euo pipefail
tool=$1 server=$2

# Sends the JSON on standard input; a stream is several objects, one after another.
call() {
    case $tool in
    curl) curl --silent --show-error --fail-with-body --data-binary @- "http://$server/exnav.v1.$1" ;;
    grpcurl) grpcurl -plaintext -emit-defaults -d @ "$server" "exnav.v1.$1" ;;
    esac
}

# Stands in for a person who is looking for animals.
wanted='(.metadata.thing | IN("cat", "dog", "horse", "rabbit"))'

call CorpusService/CreateCorpus <<<'{"corpusId": "shell-example", "kind": "CORPUS_KIND_TEXTS"}' >/dev/null
jq -n '("cat dog horse rabbit train piano ladder kettle bridge laptop sofa violin" / " ")[] as $thing
    | {corpusId: "shell-example", items: [("garden kitchen street park station field museum attic" / " ")[]
    | {itemId: "\($thing)-\(.)", content: {text: "A \($thing) in the \(.)"}, metadata: {$thing}}]}' |
    call CorpusService/IngestItems | jq '{jobId: .job.jobId}' | call CorpusService/WatchJob >/dev/null

session=$(call ExplorationService/CreateSession <<<'{"corpusId": "shell-example", "strategy": "STRATEGY_RARU", "randomSeed": 1}' |
    jq '.session | {sessionId}')
call ExplorationService/ListBags <<<"$session" |
    jq "$session + {bagIds: [.bags[] | select(any(.examples[]; $wanted) | not).bagId]}" | call ExplorationService/PruneBags >/dev/null

for _ in $(seq 20); do
    call ExplorationService/NextExamples <<<"$session" |
        jq "$session + {labels: [.examples[].item | {itemId, verdict: (if $wanted then \"VERDICT_RELEVANT\" else \"VERDICT_IRRELEVANT\" end)}]}" |
        call ExplorationService/SubmitLabels >/dev/null
done

call ExplorationService/ListResults <<<"$session" | jq -r '.results[] | "\(.probability) \(.item.text)"'
call CorpusService/DeleteCorpus <<<'{"corpusId": "shell-example"}' >/dev/null
