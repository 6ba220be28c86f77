"""Format profiles, stop words, icons and the sample collection."""

from pathlib import Path

RESOURCE_DIRECTORY = Path(__file__).parent
SAMPLE_DOCUMENTS = RESOURCE_DIRECTORY / "sample" / "documents"
SAMPLE_ACCESSION = RESOURCE_DIRECTORY / "sample" / "accession"  # scans, pictures and records that are hard to place
SAMPLE_TAXONOMY = RESOURCE_DIRECTORY / "sample" / "taxonomy.ttl"
