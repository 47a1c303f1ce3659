"""Everything that a store holds for its users, as a server gives it back."""

import hashlib

from harness import Refused


def items_of(server, corpus):
    """Every item, by id. No RPC lists them, but a corpus this small fits in its bags' examples."""
    session = server.session(corpus["corpusId"])
    bags = server.call("ListBags", session_id=session, examples_per_bag=100)["bags"]
    server.call("DeleteSession", session_id=session)
    items = {item["itemId"]: item for bag in bags for item in bag["examples"]}
    assert len(items) == int(corpus["size"])
    if corpus["kind"] == "CORPUS_KIND_IMAGES":
        for item_id, item in items.items():
            jpeg = server.call("GetThumbnail", corpus_id=corpus["corpusId"], item_id=item_id)["jpeg"]
            item["thumbnail"] = hashlib.sha256(jpeg.encode()).hexdigest()
    return dict(sorted(items.items()))


def jobs_of(server, corpus):
    jobs = server.call("ListJobs", corpus_id=corpus["corpusId"])["jobs"]
    return [job | {"failures": server.call("ListFailures", job_id=job["jobId"])["failures"]} for job in jobs]


def neighbours(server, corpus, item_id):
    """The nearest items with their cosines, which come from the stored vectors."""
    if corpus["kind"] == "CORPUS_KIND_TABLE":
        return []
    matches = server.call("SearchSimilar", corpus_id=corpus["corpusId"], query={"item_id": item_id}, limit=5)["matches"]
    return [[match["item"]["itemId"], round(match["score"], 3)] for match in matches]


def audit_of(server, session_id):
    """Without the recall, which a model estimates."""
    try:
        audit = server.call("GetAudit", session_id=session_id)["audit"]
    except Refused as refusal:
        assert refusal.status == "FAILED_PRECONDITION"
        return None
    return {name: audit[name] for name in ("results", "questions", "answered", "precision")}


def session_contents(server, session):
    session_id = session["sessionId"]
    labels = server.call("ListLabels", session_id=session_id, page_size=1000)["labels"]
    contents = {"session": session, "labels": [entry["label"] for entry in labels]}
    if "bags" in session["name"]:
        bags = server.call("ListBags", session_id=session_id)["bags"]
        contents["bags"] = [[bag["bagId"], bag["size"], bag["pruned"]] for bag in bags]
    return contents | {"audit": audit_of(server, session_id)}


def contents(server):
    sessions = [session_contents(server, session) for session in server.call("ListSessions")["sessions"]]
    corpora = []
    for corpus in server.call("ListCorpora")["corpora"]:
        items = items_of(server, corpus)
        nearest = neighbours(server, corpus, next(iter(items)))
        corpora.append({"corpus": corpus, "items": items, "nearest": nearest, "jobs": jobs_of(server, corpus)})
    return {"corpora": corpora, "sessions": sessions}


def tokens(server, corpus_id, item_id):
    """One item's tokens by each method, with their vocabulary."""
    methods = "TOKEN_METHOD_RANDOM_KMEANS", "TOKEN_METHOD_RANDOM_PROJECTIONS"
    query = {"item_id": item_id}
    return {method: server.call("ExportTokens", corpus_id=corpus_id, method=method, query=query) for method in methods}
