"""Compiles the numba kernels before the first training."""

import subprocess
import sys


def compile_kernels() -> None:
    """Fill numba's on-disk cache, in a child process so that compilation does not block the caller's threads."""
    command = [sys.executable, "-P", "-m", __name__]
    no_console = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    # Failures are ignored: training compiles on demand and reports any error.
    subprocess.run(command, check=False, stdin=subprocess.DEVNULL, capture_output=True, creationflags=no_console)


def _call_all_kernels() -> None:
    from pressmark.audit.duplicates import find_duplicates
    from pressmark.audit.order import review_order
    from pressmark.documents import Document, Example
    from pressmark.taxonomy import Category, Taxonomy
    from pressmark.training.trainer import train

    taxonomy = Taxonomy((Category("a", "a"), Category("b", "b", parents=("a",))))
    examples = [Example(Document("", f"word{index} common"), ("ab"[index % 2],)) for index in range(4)]
    model, documents = train(examples, taxonomy), [example.document for example in examples]
    model.explain(documents[0])
    review_order(documents, model.score(documents), model.settings)
    find_duplicates(documents)


if __name__ == "__main__":
    _call_all_kernels()
