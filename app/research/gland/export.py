"""Writes the trained network as a model folder."""

import warnings
from pathlib import Path

import torch

from ....operators.domain.manifest import write_manifest
from ....operators.gland.network import FORMAT_VERSION, NETWORK_FILE
from ....operators.gland.network_input import SHAPE_MULTIPLE


def export_network(network: torch.nn.Module, folder: Path, *, patients: int, steps: int) -> None:
    write_manifest(folder, FORMAT_VERSION, {"patients": patients, "steps": steps})
    free = {2: "slices", 3: "rows", 4: "columns"}
    with warnings.catch_warnings(action="ignore"):  # The newer exporter needs another package.
        torch.onnx.export(
            network,
            (torch.ones(1, 1, *SHAPE_MULTIPLE),),
            folder / NETWORK_FILE,
            input_names=["image"],
            output_names=["log_odds"],
            dynamic_axes={"image": free},
            dynamo=False,
        )
