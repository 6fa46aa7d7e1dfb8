"""The code and the unit of each quantity that is mapped."""

from dataclasses import dataclass

from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code


@dataclass(frozen=True)
class Quantity:
    code: Code
    unit: Code
    window_top: float | None = None  # None where the scale differs from study to study.


def ucum(unit: str, meaning: str = "") -> Code:
    return Code(unit, "UCUM", meaning or unit)


QUANTITIES = {
    "probability": Quantity(codes.DCM.ProbabilityOfCancer, codes.UCUM.NoUnits),
    "adc": Quantity(codes.DCM.ApparentDiffusionCoefficient, ucum("um2/s"), 2400),
    "highb": Quantity(codes.DCM.DiffusionWeighted, ucum("[arb'U]", "arbitrary unit")),
    "t2": Quantity(codes.DCM.T2, ucum("ms"), 300),
    "ktrans": Quantity(codes.DCM.Ktrans, ucum("/min")),
    "kep": Quantity(codes.DCM.Kep, ucum("/min")),
    "ve": Quantity(codes.DCM.Ve, codes.UCUM.NoUnits, 1),
    "augc90": Quantity(codes.DCM.IAUC90, ucum("mmol/l.s")),
}
