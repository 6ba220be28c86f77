"""Readers: files to documents and taxonomies. A format's libraries are imported when its first file is read."""

from pressmark.readers.loader import DIRECTORY_SCHEME, ReadResult, read_documents
from pressmark.readers.options import OcrMode, ReadOptions, parse_marc_tags
from pressmark.readers.profiles.field_samples import FieldSummary
from pressmark.readers.profiles.profile import Profile, load_profile, save_profile, validate_profile
from pressmark.readers.source_records import read_source_records
from pressmark.readers.sources.report import FileSummary, Problem, ProblemKind, Report
from pressmark.readers.versions.deletion import Deletion

__all__ = [
    "DIRECTORY_SCHEME",
    "Deletion",
    "FieldSummary",
    "FileSummary",
    "OcrMode",
    "Problem",
    "ProblemKind",
    "Profile",
    "ReadOptions",
    "ReadResult",
    "Report",
    "load_profile",
    "parse_marc_tags",
    "read_documents",
    "read_source_records",
    "save_profile",
    "validate_profile",
]
