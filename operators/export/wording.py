"""The findings in words, the same in the terminal, the report and the web page."""

import unicodedata
from collections.abc import Iterable

from ..domain.result import Findings, Lesion

NO_LESION = "No lesion found. This does not rule out cancer."
LIMITS = (
    "The models are for untreated glands, and look no further than just past the gland's outline. "
    "Zones and sectors are estimated from its shape. Scores are not PI-RADS categories."
)
UNKNOWN = "–"
ZONES = {"peripheral": "peripheral", "central": "central gland"}  # The central zone is only a part of it.
NOTES = {
    "Score": "from 0 to 1, higher is more suspicious",
    "Diameter": "longest axial",
    "ADC": "mean / 10th percentile, 10⁻⁶ mm²/s",
    "Image": "of the T2w",
    "Second opinion": "SeSMiK-GE's probability of grade group 2 or more",
    "High grade": "of 3 or more, if it is cancer",
}


def headline(findings: Findings) -> str:
    count = len(findings.lesions)
    if count == 0:
        partly = "No lesion found in the part assessed. This does not rule out cancer."
        return partly if findings.not_assessed_ml else NO_LESION
    return f"{count} suspicious lesion{'s' if count > 1 else ''} found."


def summary(findings: Findings) -> dict[str, str]:
    """Labels and values, for what is known."""
    lines = {"Study score": f"{findings.score:.2f}", "Gland volume": f"{findings.gland_volume_ml:.1f} mL"}
    if size := findings.gland_diameters_mm:
        lengths = f"{size.transverse:.0f} × {size.anteroposterior:.0f} × {size.craniocaudal:.0f}"
        lines["Diameters"] = f"{lengths} mm (LR × AP × CC)"
    if findings.psa_density_ng_ml2 is not None:
        lines["PSA density"] = f"{findings.psa_density_ng_ml2:.2f} ng/mL² (PSA {findings.psa_ng_ml:g} ng/mL)"
    if findings.not_assessed_ml and findings.gland_volume_ml:
        share = findings.not_assessed_ml / findings.gland_volume_ml
        percent = f"{share:.0%}" if share >= 0.01 else "under 1%"
        lines["Not assessed"] = f"{findings.not_assessed_ml:.2f} mL, {percent} of the gland"
    return lines


def lesion_rows(findings: Findings) -> list[dict[str, str]]:
    """A row a lesion, all with the same headings. A second opinion that no lesion has gets no column."""
    rows = [_row(rank, lesion) for rank, lesion in enumerate(findings.lesions, 1)]
    return [
        {name: text for name, text in row.items() if any(r[name] != UNKNOWN for r in rows)} for row in rows
    ]


def table_note(columns: Iterable[str]) -> str:
    return " ".join(f"{name}: {NOTES[name]}." for name in columns if name in NOTES)


def _row(rank: int, lesion: Lesion) -> dict[str, str]:
    opinion = lesion.second_opinion
    adc = f"{lesion.adc_mean_um2_s:.0f} / {lesion.adc_p10_um2_s:.0f}" if lesion.adc_mean_um2_s else UNKNOWN
    return {
        "#": str(rank),
        "Score": f"{lesion.score:.2f}",
        "Side": lesion.side + (", crosses midline" if lesion.crosses_midline else ""),
        "Zone": ZONES[lesion.zone],
        "Sector": lesion.sector,
        "Volume": f"{lesion.volume_ml:.2f} mL",
        "Diameter": f"{lesion.longest_axial_mm:.0f} mm",
        "ADC": adc,
        "Image": _shown(lesion.t2w_image_number, "d"),
        "Second opinion": _shown(opinion and opinion.significant, ".2f"),
        "High grade": _shown(opinion and opinion.high_grade, ".2f"),
    }


def _shown(value: float | None, spec: str) -> str:
    return UNKNOWN if value is None else format(value, spec)


def in_ascii(text: str) -> str:
    """For DICOM attributes, which are written in the study's own character set, whatever that can hold."""
    plain = text.translate(str.maketrans({"⁻": "^-", "°": " deg", "×": "x", "·": ".", "–": "-", "µ": "u"}))
    letters = (c for c in unicodedata.normalize("NFKD", plain) if not unicodedata.combining(c))
    return "".join(letters).encode("ascii", "replace").decode()
