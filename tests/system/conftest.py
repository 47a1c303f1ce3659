import uuid

import pytest
from harness import Site, create_database


@pytest.fixture
def embedded(tmp_path):
    site = Site(tmp_path)
    yield site
    for process in site.processes:
        process.kill()


@pytest.fixture
def cluster(embedded):
    embedded.environment |= {
        "EXNAV_DATABASE_URL": create_database(),
        "EXNAV_BLOB_URL": f"s3://exnav/{uuid.uuid4().hex}",
    }
    return embedded


@pytest.fixture(params=["embedded", "cluster"])
def site(request):
    return request.getfixturevalue(request.param)
