"""A small 3-D U-Net. It reads 1 mm pixels and gives log-odds of gland at 2 mm, a quarter of the work."""

import torch
from torch import nn

Triple = tuple[int, int, int]
IN_PLANE: Triple = (1, 3, 3)


def _layer(
    inputs: int, outputs: int, kernel: Triple = (3, 3, 3), stride: Triple = (1, 1, 1)
) -> nn.Sequential:
    padding = ((kernel[0] - 1) // 2, (kernel[1] - 1) // 2, (kernel[2] - 1) // 2)
    convolution = nn.Conv3d(inputs, outputs, kernel, stride, padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm3d(outputs, momentum=0.02), nn.ReLU(inplace=True))


class _Residual(nn.Sequential):
    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return input + super().forward(input)


class _Level(nn.Module):
    """Goes down by `stride`, through `inner`, and adds what it found there to its input."""

    def __init__(self, outer: int, width: int, stride: Triple, *inner: nn.Module) -> None:
        super().__init__()
        self.path = nn.Sequential(
            _layer(outer, width, stride=stride),
            *inner,
            _layer(width, outer, (1, 1, 1)),
            nn.Upsample(scale_factor=tuple(float(step) for step in stride)),
        )

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return features + self.path(features)


def gland_network() -> nn.Module:
    """Takes (batch, 1, slices, rows, columns) to (batch, 1, slices, rows / 2, columns / 2)."""
    at_16_mm = _Level(80, 80, (1, 2, 2), _Residual(_layer(80, 80)))
    at_8_mm = _Level(48, 80, (2, 2, 2), _Residual(_layer(80, 80)), at_16_mm, _layer(80, 80))
    at_4_mm = _Level(16, 48, (2, 2, 2), _Residual(_layer(48, 48)), at_8_mm, _layer(48, 48))
    return nn.Sequential(
        _layer(1, 16, (1, 4, 4), (1, 2, 2)),
        _layer(16, 16, IN_PLANE),
        at_4_mm,
        _layer(16, 16),
        _layer(16, 16, IN_PLANE),
        nn.Conv3d(16, 1, 1),
    )
