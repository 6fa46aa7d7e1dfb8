"""What an image shows: acquired signal, a map of some parameter, or something of no use here."""

import re
from functools import lru_cache

from ..domain.study import Frame

SIGNAL = "signal"
COMPUTED = "computed"  # A diffusion-weighted image that the scanner calculated.
MAPS = ("adc", "t2", "ktrans", "kep", "ve", "augc90")

QUANTITIES = {
    "113041": "adc",
    "113065": "t2",
    "126312": "ktrans",
    "126313": "kep",
    "126314": "ve",
    "126322": "augc90",
}
# The first row that shares a word with ImageType counts.
BY_IMAGE_TYPE = (
    ("a localiser", {"LOCALIZER"}),
    ("a projection or a screen capture", {"PROJECTION IMAGE", "MIP", "MIP_TRA", "MAX_IP", "SCREEN SAVE"}),
    ("a mosaic", {"MOSAIC"}),
    ("an exponential ADC map", {"EADC", "EXP", "EADC_UNSPECIFIED", "ATTNTD"}),
    ("a diffusion tensor map", {"FA", "FA_UNSPECIFIED", "COLFA", "TENSOR", "DIFFUSION_ANISO"}),
    ("adc", {"ADC", "ADC_MAP", "ADC MAP", "ADC_UNSPECIFIED"}),
    ("t2", {"T2 MAP", "T2_MAP", "T2_UNSPECIFIED"}),
    ("ktrans", {"KTRANS"}),
    ("kep", {"KEP"}),
    ("ve", {"VE"}),
    ("a map of another quantity", {"T1 MAP", "T1_MAP", "T2_STAR MAP", "T2_STAR_MAP", "FLIP ANGLE MAP", "B1"}),
    ("not a magnitude image", {"P", "PHASE", "PHASE MAP", "R", "REAL", "I", "IMAGINARY"}),
    ("a subtraction", {"SUB", "SUBTRACTION"}),
    ("a fat image", {"F", "FAT"}),
    (COMPUTED, {"CALC_BVALUE"}),
)
# Only for derived images whose ImageType says no more than that.
BY_DESCRIPTION = tuple(
    (kind, re.compile(rf"(?<![a-z])(?:{pattern})(?![a-z])"))
    for kind, pattern in (
        ("an exponential ADC map", r"e ?adc|exp(onential)?"),
        ("a diffusion tensor map", r"(col)?fa(?! ?\d)|fractional aniso\w*"),
        ("adc", r"[ds]?adc|apparent diffusion"),
        ("ktrans", r"k ?trans"),
        ("kep", r"kep"),
        ("ve", r"ve"),
        ("t2", r"t2 ?map"),
        ("a subtraction", r"sub|subtraction"),
    )
)
SYNTHETIC = re.compile(r"synthetic|calc_?bval", re.IGNORECASE)
B_RANGE = re.compile(r"_b\d+_\d+")  # Siemens names what it calculates after the b-values that went in.


def kind_of(frame: Frame, description: str) -> str:
    """`SIGNAL`, `COMPUTED`, one of `MAPS`, or a phrase for what else it is."""
    return _kind(frame.image_type, frame.quantity, frame.sequence_name, bool(frame.b_s_mm2), description)


@lru_cache(maxsize=256)
def _kind(
    image_type: frozenset[str], quantity: str, sequence_name: str, weighted: bool, description: str
) -> str:
    for code in quantity.split():
        if code in QUANTITIES:
            return QUANTITIES[code]
    if quantity and "ORIGINAL" not in image_type:
        return "a map of another quantity"
    for kind, words in BY_IMAGE_TYPE:
        if image_type & words:
            return kind
    if not image_type & {"ORIGINAL", "TRACEW"}:
        text = re.sub(r"[_\W]+", " ", description.casefold())
        for kind, pattern in BY_DESCRIPTION:
            if pattern.search(text):
                return kind
    if B_RANGE.search(sequence_name) or (weighted and SYNTHETIC.search(description)):
        return COMPUTED
    return SIGNAL
