"""A sentence encoder on ONNX Runtime."""

import hashlib
from functools import lru_cache

import numpy as np

from pressmark.embeddings.model_files import ModelFiles
from pressmark.errors import PressmarkError
from pressmark.numeric.array_types import FloatArray
from pressmark.utils.onnx_session import create_onnx_session

_MAX_TOKENS = 192


class OnnxEncoder:
    def __init__(self, files: ModelFiles) -> None:
        from tokenizers import Tokenizer, Truncation

        try:
            tokenizer = Tokenizer.from_file(files.tokenizer)
            tokenizer.padding, tokenizer.truncation = None, Truncation(_MAX_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._session = create_onnx_session(files.onnx_model)
            self._input_names = [model_input.name for model_input in self._session.get_inputs()]
            self.dimensions = len(self.encode("library"))
            with files.onnx_model.open("rb") as stream:
                self.model_digest = hashlib.file_digest(stream, "sha256").hexdigest()
        except Exception as error:  # the runtime's errors share no base class
            reason = str(error).strip().partition("\n")[0]
            raise PressmarkError(f"{files.onnx_model} cannot be used as a sentence model: {reason}") from error

    def encode(self, text: str) -> FloatArray:
        """Return the mean-pooled token embeddings of `text`, as float16 with unit L2 norm.

        Texts are not batched: dynamic quantization scales per batch, so an embedding would depend on the other texts.
        """
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: inputs[name] for name in self._input_names})[0]
        vector = output.reshape(-1, output.shape[-1]).mean(axis=0)
        return np.asarray(vector / np.linalg.norm(vector), np.float16)


@lru_cache(maxsize=1)
def load_encoder(files: ModelFiles) -> OnnxEncoder:
    return OnnxEncoder(files)
