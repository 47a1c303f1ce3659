import os
import subprocess
import uuid

import pytest
from harness import Site


@pytest.fixture
def embedded(tmp_path):
    site = Site(tmp_path)
    yield site
    for process in site.processes:
        process.kill()


@pytest.fixture
def new_database():
    def create():
        server, name = os.environ["TEST_POSTGRES"], f"t{uuid.uuid4().hex}"
        subprocess.run(
            [f"{os.environ['TEST_TOOLS']}/createdb", "--maintenance-db", f"{server}/postgres", name], check=True
        )
        return f"{server}/{name}"

    return create


@pytest.fixture
def cluster(embedded, new_database):
    embedded.environment |= {"EXNAV_DATABASE_URL": new_database(), "EXNAV_BLOB_URL": f"s3://exnav/{uuid.uuid4().hex}"}
    return embedded


@pytest.fixture(params=["embedded", "cluster"])
def site(request):
    return request.getfixturevalue(request.param)
