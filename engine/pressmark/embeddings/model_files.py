"""Locates and downloads the sentence encoder's files. The download is Pressmark's only network access."""

import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pressmark.errors import Cancelled, PressmarkError
from pressmark.progress import NO_PROGRESS, Progress

DEFAULT_MODEL_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
# A commit hash, so that a later change to the repository cannot alter what users run.
DEFAULT_MODEL_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_LIBRARIES = ("huggingface_hub", "onnxruntime", "tokenizers")
_TOKENIZER_FILE, _ONNX_FILE = "tokenizer.json", "onnx/model_quantized.onnx"
_ONNX_FILE_PATTERNS = ("model_quantized.onnx", "model.onnx", "*.onnx")


@dataclass(frozen=True)
class ModelFiles:
    tokenizer: Path
    onnx_model: Path


def require_libraries() -> None:
    """Raise PressmarkError unless the encoder's libraries are installed; they do not support every Python version."""
    if missing := [name for name in _LIBRARIES if not find_spec(name)]:
        command = f'"{sys.executable}" -m pip install {" ".join(missing)}'
        raise PressmarkError(f"Meaning needs more libraries. Install Pressmark with Python 3.14, or run: {command}")


def find_model(directory: str = "") -> ModelFiles:
    """Return the model files in `directory`, or the cached default model if it is empty, without network access.

    Raises PressmarkError if the files or the libraries are missing.
    """
    require_libraries()
    if directory:
        root = Path(directory).expanduser()
        onnx_paths = (
            path
            for name in _ONNX_FILE_PATTERNS
            for parent in (root / "onnx", root)
            for path in sorted(parent.glob(name))
        )
        onnx_path = next(onnx_paths, None)
        if onnx_path is None or not (root / _TOKENIZER_FILE).is_file():
            raise PressmarkError(
                f"{directory} holds no sentence model, which is a {_TOKENIZER_FILE} and an .onnx file."
            )
        return ModelFiles(root / _TOKENIZER_FILE, onnx_path)
    from huggingface_hub import try_to_load_from_cache

    cached_paths = [
        try_to_load_from_cache(DEFAULT_MODEL_REPOSITORY, name, revision=DEFAULT_MODEL_REVISION)
        for name in (_TOKENIZER_FILE, _ONNX_FILE)
    ]
    if not all(isinstance(path, str) for path in cached_paths):
        raise PressmarkError(
            "The model for meaning is not here yet. Download it in Settings, or run: pressmark download-model"
        )
    return ModelFiles(*(Path(str(path)) for path in cached_paths))


def download_model(progress: Progress = NO_PROGRESS) -> Path:
    """Download the default model (23 MB) from huggingface.co to the user's cache, and return its directory.

    The revision is pinned, and no access token or telemetry is sent. Raises PressmarkError if the download fails.
    """
    require_libraries()
    from huggingface_hub import constants, hf_hub_download
    from tqdm import tqdm

    # The library reads the environment variable of this name only once, when it is first imported.
    constants.HF_HUB_DISABLE_TELEMETRY = True

    def download_file(name: str, file_progress: Progress) -> str:
        class ProgressAdapter(tqdm):  # type: ignore[type-arg]
            def __init__(self, *args: Any, total: int | None = None, initial: int = 0, **kwargs: Any) -> None:
                super().__init__(total=total, initial=initial, disable=True)

            def update(self, n: float | None = 1) -> None:
                self.n += n or 0
                file_progress.report(min(self.n / (self.total or float("inf")), 1))

        file_progress.report(0)
        return hf_hub_download(
            DEFAULT_MODEL_REPOSITORY, name, revision=DEFAULT_MODEL_REVISION, token=False, tqdm_class=ProgressAdapter
        )

    try:
        download_file(_ONNX_FILE, progress.make_subrange(0, 0.97, "Downloading the model"))
        return Path(download_file(_TOKENIZER_FILE, progress.make_subrange(0.97, 1, "Downloading the model"))).parent
    except Cancelled:
        raise
    except Exception as error:  # the client raises its own errors, its HTTP library's and the system's
        reason = str(error).strip().partition("\n")[0]
        raise PressmarkError(f"The model could not be downloaded from huggingface.co: {reason}") from error
