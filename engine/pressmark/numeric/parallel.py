"""A thread pool for functions that release the GIL, and the row ranges that it works on."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
from threadpoolctl import threadpool_limits

from pressmark.numeric.array_types import IntArray
from pressmark.progress import Progress

CPU_COUNT = os.process_cpu_count() or 1
_THREAD_NAME_PREFIX = "pressmark-core"


def map_parallel[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], progress: Progress
) -> list[Result]:
    """Return `[function(item) for item in items]`, computed on CPU_COUNT threads.

    A call from one of the pool's own threads runs serially. Raises Cancelled between items.
    """
    progress.report(0)
    results = []
    executor = ThreadPoolExecutor(CPU_COUNT, _THREAD_NAME_PREFIX)
    is_serial = len(items) == 1 or threading.current_thread().name.startswith(_THREAD_NAME_PREFIX)
    try:
        for result in map(function, items) if is_serial else executor.map(function, items):
            results.append(result)
            progress.report(len(results) / len(items))
    finally:
        executor.shutdown(cancel_futures=True)
    return results


def map_parallel_tasks[Item, Result](
    function: Callable[[Item, Progress], Result], items: Sequence[Item], progress: Progress
) -> list[Result]:
    """Return `[function(item, progress) for item in items]`, with BLAS limited to one thread per task.

    With several `items`, each task's `progress` supports cancellation, but only completed tasks are reported.
    """
    if len(items) == 1:
        return [function(items[0], progress)]
    with threadpool_limits(1):
        return map_parallel(lambda item: function(item, Progress(cancelled=progress.cancelled)), items, progress)


def split_row_ranges(indptr: IntArray, entry_count: float) -> list[tuple[int, int]]:
    """Return (start_row, end_row) ranges that cover all rows of `indptr`, each with about `entry_count` entries."""
    boundaries = np.searchsorted(indptr, np.arange(entry_count, int(indptr[-1]), entry_count))
    return list(pairwise(sorted({0, *boundaries.tolist(), len(indptr) - 1}))) or [(0, 0)]


def split_rows_by_cost(indptr: IntArray, cost_per_entry: float) -> list[tuple[int, int]]:
    """Return row ranges small enough for load balancing and prompt cancellation.

    `cost_per_entry` is the number of multiplications per entry of `indptr`.
    """
    total_cost = int(indptr[-1]) * cost_per_entry
    return split_row_ranges(indptr, min(max(total_cost / (4 * CPU_COUNT), 5e5), 3e7) / max(cost_per_entry, 1))
