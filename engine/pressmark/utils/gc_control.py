"""Control of the cyclic garbage collector. No other module imports `gc`.

Documents contain no reference cycles, but every full collection traverses all of them while it holds the GIL.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def pause_gc() -> Iterator[None]:
    """Disable collection in a block that allocates many objects, where it would take a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        # Freezing and unfreezing promotes the new objects to the oldest generation in constant time. Otherwise the
        # next young collection would traverse all of them and block the GUI thread.
        was_frozen = gc.get_freeze_count() > 0
        gc.freeze()
        if not was_frozen:
            gc.unfreeze()
        if was_enabled:
            gc.enable()


def disable_gc() -> None:
    """Disable automatic collection until `enable_gc`, for a period that is not one block. Calls do not nest."""
    gc.disable()


def enable_gc() -> None:
    gc.enable()


def collect_young_objects() -> None:
    """Collect the young generation now, even if automatic collection is disabled."""
    gc.collect(0)


def freeze_objects() -> None:
    """Exclude all existing objects from future collections. Call it after loading long-lived data."""
    gc.freeze()


def unfreeze_objects() -> None:
    """Make the objects that `freeze_objects` excluded collectable again."""
    gc.unfreeze()
