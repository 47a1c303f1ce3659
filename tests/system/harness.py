"""Runs the real binary, and calls it as JSON."""

import json
import os
import sqlite3
import ssl
import subprocess
import time
import urllib.error
import urllib.request
import uuid
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).parents[2]
EXNAV = os.environ.get("EXNAV", str(ROOT / "target/debug/exnav"))
TICKETS = ROOT / "examples/tickets.csv"
CORPUS_METHODS = ("Corpus", "Corpora", "Ingest", "Item", "Job", "Failures", "Thumbnail")
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Refused(Exception):
    def __init__(self, status, message):
        super().__init__(f"{status}: {message}")
        self.status = status


def until(condition, seconds=60):
    """The first true value of `condition`, which may be refused meanwhile."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            value = condition()
        except Refused as refusal:
            value, last = None, refusal
        else:
            last = value
        if value:
            return value
        assert time.monotonic() < deadline, f"still {last} after {seconds} s"
        time.sleep(0.05)


def status_of(url):
    try:
        return direct.open(url, timeout=5).status
    except urllib.error.HTTPError as error:
        return error.code


def service(action, name):
    """Starts or stops PostgreSQL or S3."""
    subprocess.run([ROOT / "tests/services.sh", action, name], check=True)


def create_database(*options):
    """An empty PostgreSQL database's URL."""
    server, name = os.environ["TEST_POSTGRES"], f"t{uuid.uuid4().hex}"
    createdb = [f"{os.environ['TEST_TOOLS']}/createdb", "--maintenance-db", f"{server}/postgres"]
    subprocess.run([*createdb, *options, name], check=True)
    return f"{server}/{name}"


def query(site, sql):
    """The first column of what a statement gives on the site's catalog, as texts."""
    if "EXNAV_DATABASE_URL" not in site.environment:
        with closing(sqlite3.connect(site.folder / "data/catalog.sqlite", isolation_level=None)) as catalog:
            return [str(row[0]) for row in catalog.execute(sql)]
    command = [f"{os.environ['TEST_TOOLS']}/psql", "-At", site.environment["EXNAV_DATABASE_URL"], "-c", sql]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()


def certify(folder, *addresses):
    """Runs the documented script, and returns the variables that serve and trust its certificate."""
    script = ROOT / "deploy/kubernetes/certificate.sh"
    subprocess.run([script, folder, *(f"IP:{address}" for address in addresses)], check=True, capture_output=True)
    files = {"EXNAV_TLS_CERT": "tls.crt", "EXNAV_TLS_KEY": "tls.key", "EXNAV_TLS_CA": "ca.crt"}
    return {variable: str(folder / "secret" / file) for variable, file in files.items()}


class Process:
    def __init__(self, command, environment, log):
        self.log, self.token = log, environment.get("EXNAV_TOKEN", "")
        self.scheme, self.opener = "http", direct
        if authority := environment.get("EXNAV_TLS_CA"):
            secured = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=authority))
            self.scheme, self.opener = "https", urllib.request.build_opener(urllib.request.ProxyHandler({}), secured)
        with log.open("w") as errors:
            self.process = subprocess.Popen(command, env=environment, stderr=errors)

    def logged(self, message):
        lines = (line for line in self.log.read_text().splitlines() if f'"{message}"' in line and line.endswith("}"))
        return next((json.loads(line)["address"] for line in lines), None)

    def ready(self):
        self.address = until(lambda: self.logged("listening") or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        self.metrics = f"http://{self.logged('serving metrics')}"
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        assert self.process.wait(30) == 0

    def call(self, method, /, **fields):
        """The last message that the call sends."""
        name = "CorpusService" if any(word in method for word in CORPUS_METHODS) else "ExplorationService"
        url, headers = (
            f"{self.scheme}://{self.address}/exnav.v1.{name}/{method}",
            {"authorization": f"Bearer {self.token}"},
        )
        try:
            body = self.opener.open(
                urllib.request.Request(url, json.dumps(fields).encode(), headers), timeout=120
            ).read()
        except urllib.error.HTTPError as error:
            body = error.read()
        except Exception as error:
            raise Refused("UNREACHABLE", error) from error
        response = json.loads(body.splitlines()[-1])
        if "error" in response:
            raise Refused(**response["error"])
        return response

    def finish(self, method, **fields):
        """Makes a call that starts a job, and returns the job when it is over."""
        return self.call("WatchJob", job_id=self.call(method, **fields)["job"]["jobId"])["job"]

    def session(self, corpus_id, **fields):
        return self.call("CreateSession", corpus_id=corpus_id, **fields)["session"]["sessionId"]

    def tell(self, session, item, relevant=True, **fields):
        label = {"item_id": item, "verdict": "VERDICT_RELEVANT" if relevant else "VERDICT_IRRELEVANT"}
        return self.call("SubmitLabels", session_id=session, labels=[label], **fields) == {}

    def labelled(self, session):
        labels = self.call("ListLabels", session_id=session, page_size=1000)["labels"]
        return [entry["item"]["itemId"] for entry in labels]

    def stream(self, corpus_id, texts):
        """Creates a corpus, and returns its job without waiting for it."""
        self.call("CreateCorpus", corpus_id=corpus_id, kind="CORPUS_KIND_TEXTS")
        items = [{"item_id": str(n), "content": {"text": text}} for n, text in enumerate(texts)]
        return self.call("IngestItems", corpus_id=corpus_id, items=items)["job"]["jobId"]


class Site:
    """One store, and the processes on it."""

    def __init__(self, folder, **variables):
        self.folder, self.processes = folder, []
        self.environment = {**os.environ, "EXNAV_DATA_DIR": str(folder / "data"), **variables}

    def run(self, *arguments, check=True, **options):
        command = [EXNAV, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, cwd=self.folder, capture_output=True, text=True, **options)
        assert done.returncode == 0 or not check, done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def spawn(self, *arguments, under=(), **variables):
        ports = {"EXNAV_LISTEN": "127.0.0.1:0", "EXNAV_METRICS_LISTEN": "127.0.0.1:0"}
        command, log = [*under, EXNAV, *map(str, arguments)], self.folder / f"{len(self.processes)}.log"
        self.processes.append(Process(command, {**self.environment, **ports, **variables}, log))
        return self.processes[-1]

    def start(self, *arguments, **options):
        return self.spawn(*arguments, **options).ready()

    def explorer(self):
        """One that embeds nothing."""
        return self.start("serve", "--worker-url", "127.0.0.1:0")
