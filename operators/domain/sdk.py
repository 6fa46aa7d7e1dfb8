"""The MONAI Deploy App SDK, imported so that it runs, and runs quietly, on a machine with no CUDA."""

import os
import resource

from cuda.pathfinder import load_nvidia_dynamic_lib

STACK_BYTES = 32 * 1024 * 1024  # Holoscan warns below this.

os.environ.setdefault("HOLOSCAN_LOG_LEVEL", "ERROR")
_soft, _hard = resource.getrlimit(resource.RLIMIT_STACK)
if 0 <= _soft < STACK_BYTES and not 0 <= _hard < STACK_BYTES:
    resource.setrlimit(resource.RLIMIT_STACK, (STACK_BYTES, _hard))
load_nvidia_dynamic_lib("cudart")  # Holoscan links to it, but looks only where a system CUDA would put it.

from monai.deploy.conditions import CountCondition  # noqa: E402
from monai.deploy.core import Application, ConditionType, Operator, OperatorSpec  # noqa: E402

__all__ = ["Application", "ConditionType", "CountCondition", "Operator", "OperatorSpec"]
