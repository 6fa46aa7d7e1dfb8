"""The training loop of the gland network."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from ....operators.domain.volume import Volume
from ....operators.gland.network_input import network_input
from .augment import at_output_stride, random_patch
from .muon import Muon
from .network import gland_network

# Several shapes, so that the network cannot read the gland's place off the patch's edges.
PATCH_SHAPES = ((20, 80, 80), (24, 96, 80), (28, 80, 80), (16, 112, 112), (24, 96, 96))
BATCH = 2
LEARNING_RATE = 3e-3
WEIGHT_DECAY = 0.1
WARM_UP_STEPS = 100
CHECKPOINT_STEPS = 250
HAS_BFLOAT16 = bool(
    torch.cpu.get_capabilities().get("avx512_bf16")
)  # Twice as fast where the processor has it.


def fit_network(
    cases: Sequence[tuple[Volume, Volume]], weights: np.ndarray, *, steps: int, checkpoint: Path
) -> nn.Module:
    """Trains on (T2w, gland) pairs, drawn in proportion to `weights`. Resumes from `checkpoint`."""
    torch.manual_seed(0)
    tensors = [_as_tensor(t2w, gland) for t2w, gland in cases]
    centres = [np.argwhere(case[1].numpy() > 0.5).mean(axis=0) for case in tensors]
    network = gland_network()
    network.to(memory_format=torch.channels_last_3d)  # pyright: ignore[reportCallIssue]
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.995), use_buffers=True)

    kernels = [p for p in network.parameters() if p.ndim == 5 and min(p.shape[:2]) > 1]
    others = [p for p in network.parameters() if not any(p is kernel for kernel in kernels)]
    muon = Muon(kernels, weight_decay=WEIGHT_DECAY)
    adam = torch.optim.AdamW(others, weight_decay=0)
    parts = {"network": network, "average": average, "muon": muon, "adam": adam}

    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        done = saved["steps"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])

    losses = []
    for step in range(done + 1, steps + 1):
        random = np.random.default_rng(step)
        shape = PATCH_SHAPES[step % len(PATCH_SHAPES)]
        drawn = random.choice(len(cases), BATCH, replace=False, p=weights / weights.sum())
        batch = torch.stack([random_patch(tensors[i], centres[i], shape, random) for i in drawn])
        network.zero_grad()
        with torch.autocast("cpu", torch.bfloat16, enabled=HAS_BFLOAT16):
            log_odds = network(batch[:, :1].contiguous(memory_format=torch.channels_last_3d))
        loss = _loss(log_odds.float(), at_output_stride(batch[:, 1:]))
        loss.backward()
        for optimiser in (muon, adam):
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(step / WARM_UP_STEPS, 1.02 - step / steps)
            optimiser.step()
        average.update_parameters(network)
        losses.append(loss.item())
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            partial = checkpoint.with_suffix(".partial")
            torch.save({"steps": step} | {name: part.state_dict() for name, part in parts.items()}, partial)
            partial.replace(checkpoint)
            print(f"step {step} of {steps}: loss {np.mean(losses[-CHECKPOINT_STEPS:]):.4f}", flush=True)
    return average.module.eval()


def _as_tensor(t2w: Volume, gland: Volume) -> torch.Tensor:
    image = network_input(t2w)
    share = np.nan_to_num(gland.with_array(gland.array.astype(np.float32)).resampled(image.grid).array)
    return torch.from_numpy(np.stack([image.array, share, np.ones_like(share)]))


def _loss(log_odds: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
    """Cross-entropy plus Dice loss, inside the field of view."""
    gland, seen = masks[:, :1], (masks[:, 1:] > 0.5).float()
    entropy = functional.binary_cross_entropy_with_logits(log_odds, gland, weight=seen)
    found, gland, voxels = log_odds.sigmoid() * seen, gland * seen, (1, 2, 3, 4)
    dice_loss = ((found - gland) ** 2).sum(voxels) / ((found**2 + gland**2).sum(voxels) + 500)
    return 2 * entropy + dice_loss.mean()
