"""Time one ingest with one single-core worker and with two, on PostgreSQL and S3.

../services.sh run python workers.py TEXTS.csv
"""

import os
import sys
from contextlib import ExitStack
from pathlib import Path

from common import Server, ingest, scratch


def main() -> None:
    texts, seconds = Path(sys.argv[1]).resolve(), []
    os.environ |= {
        "EXNAV_DATABASE_URL": f"{os.environ['TEST_POSTGRES']}/postgres",
        "EXNAV_BLOB_URL": "s3://exnav/bench",
    }
    with scratch(), ExitStack() as servers:
        explorer = servers.enter_context(Server("--worker-url", "127.0.0.1:0", "--ingest-root", str(texts.parent)))
        for core in 0, 1:
            everywhere = os.sched_getaffinity(0)
            os.sched_setaffinity(0, {core})
            servers.enter_context(Server())
            os.sched_setaffinity(0, everywhere)
            if core == 0:
                # The object store allocates its volumes on first use.
                ingest(texts, "warm-up", "--server", explorer.address)
            seconds.append(ingest(texts, f"corpus{core}", "--server", explorer.address)[0])
    print(f"one worker {seconds[0]:.1f} s, two {seconds[1]:.1f} s: {seconds[0] / seconds[1]:.2f}x")


if __name__ == "__main__":
    main()
