"""Creates ONNX Runtime sessions that run on the CPU and send no telemetry."""

import os
from pathlib import Path
from typing import Any


def create_onnx_session(model_path: Path, thread_count: int = 1) -> Any:
    """Return an InferenceSession for `model_path` that uses `thread_count` threads for each operator."""
    # ONNX Runtime sends telemetry by default.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = thread_count, 4
    # Idle threads would otherwise busy-wait and compete with the GUI thread.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(str(model_path), options, providers=["CPUExecutionProvider"])
