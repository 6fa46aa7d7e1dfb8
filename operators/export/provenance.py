"""Whose study it is, and how its result was made, in words for the report and the web page."""

from pydicom.valuerep import PersonName

from ..domain.case import Measured
from .header import Header
from .series import SERIES

REVISED = "These results replace the earlier ones in this study."
ROLES = {"t2w": "T2w", "dwi": "DWI", "highb": "high b", "dce": "DCE", "t1": "T1"}


def patient(header: Header) -> dict[str, str]:
    """Labels and values, for those that the study has."""
    tags = header.patient_and_study
    lines = {
        "Patient": _name(tags.PatientName) if tags.PatientName else "(no name)",
        "ID": str(tags.PatientID or ""),
        "Born": _date(tags.PatientBirthDate),
        "Study date": _date(tags.StudyDate),
        "Accession": str(tags.AccessionNumber or ""),
    }
    return {label: text for label, text in lines.items() if text}


def warnings(case: Measured, header: Header) -> list[str]:
    return [*[REVISED] * bool(header.replaces), *case.warnings]


def methods(case: Measured, header: Header) -> dict[str, str]:
    """Labels and values: the series, the parameters and the versions."""
    series = [f"{_title(role)}: {_series(case, uids)}" for role, uids in case.inputs.series.items() if uids]
    used = [
        f"{_title(name)} ({case.maps[name].method})" if name in case.maps else _title(name)
        for name in case.parameters
    ]
    versions = ", ".join(f"{part} {version}" for part, version in case.versions.items())
    return {
        "Series": "; ".join(series),
        "Classified on": "; ".join(used),
        "Versions": f"{versions}. Made {header.created:%Y-%m-%d %H:%M}.",
    }


def _title(name: str) -> str:
    return ROLES.get(name) or (SERIES[name][1] if name in SERIES else name)


def _series(case: Measured, uids: tuple[str, ...]) -> str:
    labels = [case.inputs.series_labels.get(uid, uid) for uid in uids]
    return ", ".join(labels) if len(labels) <= 3 else f"{labels[0]} and {len(labels) - 1} more"


def _name(name: PersonName) -> str:
    """Family name first, in each script that the name is given in."""
    spellings = []
    for group in str(name).split("="):
        family, *others = group.split("^")
        rest = " ".join(part for part in others if part)
        separator = ", " if family.lower() != family.upper() else " "  # Scripts without case take no comma.
        spellings.append(separator.join(filter(None, (family, rest))))
    return " = ".join(filter(None, spellings))


def _date(value: object) -> str:
    text = str(value or "")
    return text and f"{text[:4]}-{text[4:6]}-{text[6:]}"
