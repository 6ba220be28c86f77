"""The project file and the operations on it.

`Project` owns the file and the undo history. Commands and queries are functions that take the project as their first
argument, in `importing`, `filing`, `editing`, `revising`, `learning`, `automatic`, `explaining`, `browsing`,
`auditing`, `mending`, `describing`, `scanning` and `exporting`.
Documents are identified by document keys: integers that never change.
"""

from pressmark.project.project import Change, Project
from pressmark.project.storage.database import SUFFIX, is_project
from pressmark.project.types.config import NO_SCHEME
from pressmark.project.types.statuses import ReviewStatus

__all__ = ["NO_SCHEME", "SUFFIX", "Change", "Project", "ReviewStatus", "is_project"]
