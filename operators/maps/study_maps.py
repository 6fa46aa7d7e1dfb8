"""Every map that a study's images allow."""

from ..domain.inputs import Inputs
from ..domain.volume import Volume
from .dce.perfusion import add_dce_maps
from .diffusion import add_diffusion_maps
from .made import Made
from .options import MapsOptions
from .ready import add_ready_map
from .shading import remove_shading
from .t2 import add_t2_map


def make_maps(inputs: Inputs, gland: Volume, options: MapsOptions) -> Made:
    """Only diffusion is needed: a fault in any other input gives a warning, and no map from it."""
    made = Made()
    gland = gland.cropped(gland.bounding_box()).upright()
    add_diffusion_maps(inputs, gland, made)
    if "highb" in made.maps:
        remove_shading(gland, made)
    if inputs.dce:
        with made.optional("The analysis goes on without the DCE."):
            add_dce_maps(inputs.dce, inputs, gland, options, made)
    if inputs.echoes:
        with made.optional("The analysis goes on without the multi-echo series."):
            add_t2_map(inputs.echoes, gland, made)
    for name in sorted(inputs.ready_maps.keys() - {"adc"}):
        with made.optional("The analysis goes on without that map."):
            add_ready_map(name, inputs.ready_maps[name], gland, made)
    return made
