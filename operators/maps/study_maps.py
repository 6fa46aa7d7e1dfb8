"""Every map that a study's images allow."""

from ..domain.inputs import Inputs
from ..domain.volume import Volume
from .diffusion import add_diffusion_maps
from .made import Made
from .options import MapsOptions


def make_maps(inputs: Inputs, gland: Volume, options: MapsOptions) -> Made:
    made = Made()
    gland = gland.cropped(gland.bounding_box()).upright()
    add_diffusion_maps(inputs, gland, made)
    return made
