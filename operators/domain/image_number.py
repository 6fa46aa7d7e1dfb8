"""The number by which a radiologist finds a T2w slice in a viewer."""

from .inputs import Inputs


def image_number(inputs: Inputs, slice_index: int) -> int | None:
    """Its InstanceNumber. In multi-frame objects, its frame's, counted on through them in their order."""
    numbers = [image.get("InstanceNumber") for image in inputs.t2w_images]
    known = [int(number) if isinstance(number, int) else None for number in numbers]
    if len(inputs.t2w_images) == len(inputs.t2w_frames):
        return known[inputs.t2w_frames[slice_index][0]]
    order = sorted(inputs.t2w_frames, key=lambda place: (known[place[0]] or 0, place))
    return order.index(inputs.t2w_frames[slice_index]) + 1
