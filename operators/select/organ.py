"""Whether a study may be a prostate MRI, from what an archive knows without opening its images."""

import re
from collections.abc import Collection, Iterable

from pydicom import Dataset

from .options import SelectOptions

TEXTS = (
    "BodyPartExamined",
    "SeriesDescription",
    "ProtocolName",
    "StudyDescription",
    "RequestedProcedureDescription",
    "PerformedProcedureStepDescription",
)
PROSTATE = re.compile(
    r"pr[oó]st[aá]t|\bprost\b|pi-?rads|stercz|eturauha"
    r"|простат|предстат|προστ[αά]τ|前立腺|前列腺|攝護腺|전립선"
)
# As BodyPartExamined spells them. Scanners often call a prostate study PELVIS, ABDOMEN, HIP or BODY.
FAR_PARTS = re.compile(
    r"brain|head|skull|neck|orbit|pituitary|\biac\b|jaw|tmj|[ct]-?spine|chest|thorax|breast|heart|lung|liver"
    r"|pancreas|shoulder|arm\b|elbow|wrist|hand\b|finger|knee|\bleg|ankle|foot|extremity"
    r"|uterus|cervix|ovary|fetus"
)
OTHER_ORGANS = re.compile(
    r"\b(brain|head|neuro|neck|breast|mamma|cardiac|heart|liver|leber|mrcp|pancrea|kidney|renal"
    r"|rect(um|al)|fistul|bladder|uter(us|ine)|cervi|spine|[ctls]spine|lumbar|shoulder|knee|ankle|wrist|hips?\b)"
)


def mentions_prostate(texts: Iterable[str], options: SelectOptions) -> bool:
    text = " ".join(texts).casefold()
    return bool(PROSTATE.search(text)) or contains(text, options.prostate_words)


def contains(text: str, words: Iterable[str]) -> bool:
    return any(word and word.casefold() in text.casefold() for word in words)


def far_part(body_part: str, options: SelectOptions) -> str | None:
    """The part of the body, far from the prostate, that BodyPartExamined names."""
    found = FAR_PARTS.search(body_part.casefold())
    return found[0] if found and not mentions_prostate([body_part], options) else None


def names_prostate(headers: Iterable[Dataset], options: SelectOptions) -> bool:
    """Whether the header of any MR series names the prostate. It needs only `TEXTS` and Modality."""
    return any(
        header.get("Modality") == "MR"
        and not far_part(str(header.get("BodyPartExamined", "")), options)
        and mentions_prostate([str(header.get(keyword, "")) for keyword in TEXTS], options)
        for header in headers
    )


def why_not_prostate_mr(
    *,
    modalities: Collection[str],
    body_parts: Collection[str],
    descriptions: Collection[str],
    sex: str,
    options: SelectOptions,
) -> str | None:
    """A sentence if the study is surely something else. What is unknown is left out, and counts for nothing.

    `body_parts` are those of the MR series, and `descriptions` those of the study and its series.
    """
    if any(modalities) and "MR" not in modalities:
        return "The study has no MR images."
    parts = [far_part(part, options) for part in body_parts if part]
    if parts and all(parts):
        return f"The study is not of the prostate: its body part is {parts[0]}."
    if mentions_prostate([*body_parts, *descriptions], options):
        return None
    if organ := OTHER_ORGANS.search(" ".join([*body_parts, *descriptions]).casefold().replace("_", " ")):
        return f"The study is not of the prostate: it is described as '{organ[0]}'."
    if sex.upper() == "F":
        return "The study is not of the prostate: the patient is female."
    return None
