"""The Muon optimiser, which needs far fewer steps than Adam.

PyTorch's own takes only matrices, and works in bfloat16, which most processors have to emulate.
"""

import torch

MOMENTUM = 0.95
NEWTON_SCHULZ = (
    3.4445,
    -4.775,
    2.0315,
)  # Jordan et al. (2024): five rounds bring all singular values near 1.
ADAM_STEP_RMS = 0.2  # Steps are scaled to this, so that both optimisers share one learning rate.


class Muon(torch.optim.Optimizer):
    """Steps each convolution kernel along the orthogonal matrix nearest to its momentum."""

    def __init__(self, kernels: list[torch.nn.Parameter], *, weight_decay: float) -> None:
        super().__init__(kernels, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        (group,) = self.param_groups
        for kernel in group["params"]:
            momentum = self.state[kernel].setdefault("momentum", torch.zeros_like(kernel))
            momentum.lerp_(kernel.grad, 1 - MOMENTUM)
            direction = _orthogonal(kernel.grad.lerp(momentum, MOMENTUM).flatten(1))
            size = group["lr"] * ADAM_STEP_RMS * max(direction.shape) ** 0.5
            kernel.mul_(1 - group["lr"] * group["weight_decay"]).sub_(
                direction.view(kernel.shape), alpha=size
            )


def _orthogonal(matrix: torch.Tensor) -> torch.Tensor:
    first, third, fifth = NEWTON_SCHULZ
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = first * matrix + (third * gram + fifth * gram @ gram) @ matrix
    return matrix
