"""Value types of a project, independent of storage."""
