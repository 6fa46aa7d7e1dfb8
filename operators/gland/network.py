"""Runs the gland network."""

import os
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..domain.errors import ModelError
from ..domain.manifest import read_manifest
from ..domain.volume import Volume
from .network_input import OUTPUT_STRIDE, SHAPE_MULTIPLE

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

FORMAT_VERSION = 1
NETWORK_FILE = "network.onnx"
MAX_THREADS = 8


@cache
def load_network(folder: Path) -> "InferenceSession":
    import onnxruntime

    read_manifest(folder, FORMAT_VERSION)
    options = onnxruntime.SessionOptions()
    cores = min(len(os.sched_getaffinity(0)), MAX_THREADS)
    options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS") or cores)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_cpu_mem_arena = False  # It would keep the memory of the largest image for good.
    try:
        return onnxruntime.InferenceSession(folder / NETWORK_FILE, options, ["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no base.
        raise ModelError(f"{folder / NETWORK_FILE} is missing or is not an ONNX network.") from error


def log_odds(network: "InferenceSession", image: Volume, *, mirrored: bool = False) -> Volume:
    """Of gland, for an image from `network_input`. `mirrored` shows it to the network with left for right."""
    lacking = -np.array(image.grid.shape) % SHAPE_MULTIPLE
    before = lacking // 2
    padded = np.pad(image.array, np.column_stack([before, lacking - before]).tolist()).astype(np.float32)
    across = np.s_[..., :: -1 if mirrored else 1]
    found = np.asarray(network.run(None, {"image": padded[None, None][across].copy()})[0])[0, 0][across]
    start = (np.array(OUTPUT_STRIDE) - 1) / 2 - before
    return Volume(found, image.grid.remapped(found.shape, start, OUTPUT_STRIDE))
