"""Random patches of a training volume, as another patient, scanner, coil or slice angle might show it."""

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch.nn import functional

from ....operators.gland.network_input import OUTPUT_STRIDE, SPACING_MM

MAX_ROTATION_DEG = (12, 8, 22)  # About the head-foot, front-back and left-right axes.
MAX_LOG_SCALE = 0.3
WARP_MM = 2.5
FAR_PATCH_SHARE = 0.15


def random_patch(
    case: torch.Tensor, centre_index: np.ndarray, shape: tuple[int, int, int], random: np.random.Generator
) -> torch.Tensor:
    """From `case` (3, slices, rows, columns) of image, gland and field of view, the same three at `shape`."""
    positions = _positions(np.array(case.shape[1:]), centre_index, shape, random)
    image, gland, seen = functional.grid_sample(case[None], positions[None], align_corners=False)[0]
    image = _relit(image / seen.clamp(min=0.5), random)
    gland = gland / seen.clamp(min=0.5)
    seen = (seen > 0.5).float()
    if random.random() < 0.25:  # A short stack, which may end inside the gland.
        seen[: random.integers(shape[0] // 4 + 1)] = 0
        seen[shape[0] - random.integers(shape[0] // 4 + 1) :] = 0
    return torch.stack([image * seen, gland, seen])


def _positions(
    size: np.ndarray, centre_index: np.ndarray, shape: tuple[int, int, int], random: np.random.Generator
) -> torch.Tensor:
    """Where each voxel of the patch lies in the case, in the coordinates of `grid_sample`."""
    spacing = np.array(SPACING_MM)
    strength = random.choice([0.4, 1.0])
    angles = strength * random.uniform(-1, 1, 3) * MAX_ROTATION_DEG
    scales = np.exp(strength * (random.uniform(-1, 1) * MAX_LOG_SCALE + random.uniform(-0.12, 0.12, 3)))
    linear = Rotation.from_rotvec(angles, degrees=True).as_matrix() * scales * [1, 1, random.choice([-1, 1])]
    reach_mm = (25, 70, 70) if random.random() < FAR_PATCH_SHARE else (10, 16, 16)
    centre_mm = (centre_index + 0.5) * spacing + random.uniform(-1, 1, 3) * reach_mm

    knots = (4, 6, 6)
    axes = [np.linspace(-0.5, 0.5, k) * (n - 1) * mm for k, n, mm in zip(knots, shape, spacing, strict=True)]
    knots_mm = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1) @ linear.T + centre_mm
    knots_mm += random.normal(0, strength * WARP_MM, knots_mm.shape) * [0.4, 1, 1]
    coarse = torch.tensor((2 * knots_mm / (size * spacing) - 1)[..., ::-1].copy(), dtype=torch.float32)
    return _stretched(coarse.permute(3, 0, 1, 2), shape).permute(1, 2, 3, 0)


def _relit(image: torch.Tensor, random: np.random.Generator) -> torch.Tensor:
    """Another contrast, shading, sharpness and noise."""
    shape = tuple(image.shape)
    image = image.clamp(min=0.05) ** np.exp(random.uniform(-0.45, 0.45))
    for knots, spread in (((2, 3, 3), 0.12), ((5, 9, 9), 0.06)):
        field = np.exp(random.normal(0, spread * random.uniform(0, 1.5), (1, *knots)))
        image = image * _stretched(torch.tensor(field, dtype=torch.float32), shape)[0]
    if random.random() < 0.4:
        blurred = functional.avg_pool2d(image, 3, stride=1, padding=1, count_include_pad=False)
        image = torch.lerp(image, blurred, random.uniform(-1, 1))
    if random.random() < 0.2:  # Thick slices.
        image[1:-1] = torch.lerp(image[1:-1], (image[2:] + image[:-2]) / 2, random.uniform(0, 0.4))
    if random.random() < 0.4:
        image = image + random.uniform(0, 0.1) * torch.from_numpy(random.standard_normal(shape, np.float32))
    return (image * np.exp(random.uniform(-0.15, 0.15))).clamp(0.05, 3)


def _stretched(channels: torch.Tensor, shape: tuple[int, ...]) -> torch.Tensor:
    return functional.interpolate(channels[None], shape, mode="trilinear", align_corners=True)[0]


def at_output_stride(masks: torch.Tensor) -> torch.Tensor:
    """The share of each of the network's output voxels that a mask fills."""
    return functional.avg_pool3d(masks, OUTPUT_STRIDE)
