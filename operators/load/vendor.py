"""What vendors keep in private elements."""

import re
import warnings

from .header import Header, Private

SIEMENS_B = Private("SIEMENS", b"SIEMENS MR HEADER", 0x0019, 0x0C, "IS")
SIEMENS_DIRECTION = Private("SIEMENS", b"SIEMENS MR HEADER", 0x0019, 0x0E, "FD")
SIEMENS_CSA = Private("SIEMENS", b"SIEMENS CSA HEADER", 0x0029, 0x10, "OB")
SIEMENS_FRAME = Private("SIEMENS", b"SIEMENS MR SDI 02", 0x0021, 0xFE, "SQ")
SIEMENS_IMAGE_TYPE = Private("SIEMENS", b"SIEMENS MR SDI 02", 0x0021, 0x75, "CS")
GE_B = Private("GE", b"GEMS_PARM_01", 0x0043, 0x39, "IS")
GE_COMPONENT = Private("GE", b"GEMS_PARM_01", 0x0043, 0x2F, "SS")
GE_DIRECTION = [Private("GE", b"GEMS_ACQU_01", 0x0019, element, "DS") for element in (0xBB, 0xBC, 0xBD)]
GE_SEQUENCE = Private("GE", b"GEMS_ACQU_01", 0x0019, 0x9C, "LO")
PHILIPS_B = Private("PHILIPS", b"PHILIPS IMAGING DD 001", 0x2001, 0x03, "FL")
PHILIPS_SEQUENCE = Private("PHILIPS", b"PHILIPS IMAGING DD 001", 0x2001, 0x20, "LO")
PHILIPS_SCALE = Private("PHILIPS", b"PHILIPS MR IMAGING DD 001", 0x2005, 0x0E, "FL")
PHILIPS_TIME = Private("PHILIPS", b"PHILIPS MR IMAGING DD 001", 0x2005, 0xA0, "FL")
PHILIPS_FRAME = Private("PHILIPS", b"PHILIPS MR IMAGING DD 005", 0x2005, 0x0F, "SQ")
UIH_B = Private("UIH", b"IMAGE PRIVATE HEADER", 0x0065, 0x09, "FD")

GE_B_OFFSET = 1e9
GE_COMPONENTS = {1: "PHASE", 2: "REAL", 3: "IMAGINARY"}
MAX_B_S_MM2 = 20_000
B_IN_SEQUENCE_NAME = re.compile(r"_b(\d{1,5})(?:t|#\d+|[prs])?$")  # `*ep_b50_800` is a range, and no b-value.


def b_value(header: Header, sequence_name: str, *, diffusion: bool) -> float | None:
    """A zero gives way to any other value, since some scanners fill the public element with it."""
    found = [header.number(name) for name in ("DiffusionBValue", SIEMENS_B, GE_B, PHILIPS_B, UIH_B)]
    if diffusion and all(b is None for b in found):
        found.append(_csa_b_value(header))
    if named := B_IN_SEQUENCE_NAME.search(sequence_name):
        found.append(float(named[1]))
    known = [b % GE_B_OFFSET for b in found if b is not None and b % GE_B_OFFSET <= MAX_B_S_MM2]
    return next((b for b in known if b), 0.0) if known else None


def gradient_direction(header: Header) -> tuple[float, ...] | None:
    if header.text("DiffusionDirectionality") == "ISOTROPIC":
        return None
    direction = (
        header.numbers("DiffusionGradientOrientation")
        or header.numbers(SIEMENS_DIRECTION)
        or tuple(header.number(name) or 0.0 for name in GE_DIRECTION)
    )
    return direction if any(direction) else None


def _csa_b_value(header: Header) -> float | None:
    value = header.raw(SIEMENS_CSA)
    if not value:
        return None
    with warnings.catch_warnings(action="ignore"):  # The package announces that it is experimental.
        from nibabel.nicom import csareader
    try:
        b = csareader.get_b_value(csareader.read(value))
        return None if b is None else float(b)
    except Exception:  # It reports a malformed header in many ways, assertions among them.
        return None
