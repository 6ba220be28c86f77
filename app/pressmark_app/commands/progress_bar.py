"""The command line's progress bar."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from pressmark.progress import NO_PROGRESS, Progress


@contextmanager
def show_progress_bar() -> Iterator[Progress]:
    """Yield a Progress that draws a bar on standard error; it draws nothing unless that is a terminal."""
    if not sys.stderr.isatty():
        yield NO_PROGRESS
        return
    from tqdm import tqdm

    with tqdm(total=1, leave=False, miniters=0, bar_format="{percentage:3.0f}%|{bar:20}| {desc}") as bar:

        def update_bar(stage: str, fraction: float) -> None:
            bar.set_description_str(stage, refresh=False)
            bar.update(min(fraction, 1) - bar.n)

        yield Progress(update_bar)
