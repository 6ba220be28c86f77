"""Resource limits of the readers, all well above the sizes of real files."""

MB = 1 << 20

MAX_FILE_BYTES = 32 * 1024 * MB  # uncompressed
MAX_IN_MEMORY_BYTES = 1024 * MB  # for formats that cannot be streamed
MAX_RECORD_BYTES = 128 * MB
MAX_MARC_RECORD_BYTES = 8 * MB  # the format itself allows 99,999 bytes
MAX_COMPRESSION_RATIO = 500  # uncompressed size / compressed size
MIN_UNCOMPRESSED_LIMIT_BYTES = 64 * MB  # output up to this size is exempt from MAX_COMPRESSION_RATIO
MAX_IMAGE_PIXELS = 250_000_000  # per page; A1 at 550 dpi
MAX_IMAGE_PAGES = 10_000
MAX_ARCHIVE_DEPTH = 4
MAX_ELEMENT_DEPTH = 255
MAX_ENTITY_DEPTH = 20
MAX_ENTITY_EXPANSION_BYTES = 16 * MB  # per chunk


def format_size(size: int) -> str:
    """Return `size`, a byte count, rounded down to whole MB or GB, such as "16 MB"."""
    return f"{size // (1024 * MB)} GB" if size >= 1024 * MB else f"{size // MB} MB"
