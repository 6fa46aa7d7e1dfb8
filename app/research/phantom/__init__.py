"""A synthetic prostate MRI study with known truth, for the demo, the tests and the benchmarks."""

from .description import Phantom, PhantomLesion
from .study import write_phantom_study

__all__ = ["Phantom", "PhantomLesion", "write_phantom_study"]
