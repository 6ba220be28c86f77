import shutil

import pytest
from tests.support.project_helpers import TAXONOMY, add_documents, load_taxonomy, make_stories

from pressmark.project import Project, learning


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "library.pressmark") as created:
        yield created


@pytest.fixture(scope="session")
def trained_project_path(tmp_path_factory):
    with Project.create(tmp_path_factory.mktemp("trained") / "library.pressmark") as created:
        load_taxonomy(created, TAXONOMY)
        add_documents(created, *make_stories())
        learning.refresh(created)
    return created.path


@pytest.fixture
def trained_project(trained_project_path, tmp_path):
    with Project(shutil.copy(trained_project_path, tmp_path / "trained.pressmark")) as opened:
        yield opened
