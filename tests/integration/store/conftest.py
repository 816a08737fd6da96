import pytest

from tests.lab.postgres import postgres_server
from vmq.store.database import Database


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/vmq.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def database(database_url):
    database = Database(database_url)
    yield database
    database.close()
