from tests.support.project_fixtures import project, trained_project, trained_project_path

__all__ = ["project", "trained_project", "trained_project_path"]
