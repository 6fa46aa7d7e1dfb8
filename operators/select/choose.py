"""Gives each series of a study its role, from headers alone."""

from collections.abc import Mapping

from ..domain.errors import DataError, NotApplicableError
from ..domain.study import Series, Study
from .chooser import Chooser
from .diffusion import choose_diffusion
from .dynamic import choose_dynamic
from .extras import choose_echoes, choose_ready_maps, choose_spectroscopy
from .losses import losses
from .options import SelectOptions
from .organ import mentions_prostate, why_not_prostate_mr
from .phrases import series_named
from .selection import Selection
from .t1 import choose_t1
from .t2w import choose_t2w, is_prostate_protocol

UNNAMED = "Nothing says that the study is of the prostate, and it"


def choose(
    study: Study, options: SelectOptions | None = None, chosen_series: Mapping[str, str] | None = None
) -> Selection:
    """A study that cannot be analysed gives a selection with a `refusal`. A wrong `chosen_series` raises."""
    chooser = Chooser(study, options or SelectOptions(), chosen_series or {})
    selection = chooser.selection
    try:
        _choose(chooser)
    except (DataError, NotApplicableError) as error:
        selection.refusal = error
    used = {series for choice in selection.choices.values() for series in choice.series}
    selection.passed_over = {
        series: selection.passed_over.get(series) or _no_role(chooser, series)
        for series in study.series
        if series not in used
    }
    selection.warnings += losses(study, selection)
    return selection


def _choose(chooser: Chooser) -> None:
    firsts = [series.first for series in chooser.study.series]
    body_parts = [first.body_part for first in firsts if first.modality in ("MR", "")]
    descriptions = {text for first in firsts for text in (first.study_description, first.description)}
    vouched = "t2w" in chooser.named
    reason = why_not_prostate_mr(
        modalities={first.modality for first in firsts},
        body_parts=body_parts,
        descriptions=sorted(descriptions),
        sex=firsts[0].sex if firsts else "",
        options=chooser.options,
    )
    if reason and not vouched:
        raise NotApplicableError(reason)
    prostate = vouched or mentions_prostate([*body_parts, *descriptions], chooser.options)

    def lacking(what: str) -> Exception:
        return DataError(f"The study {what}.") if prostate else NotApplicableError(f"{UNNAMED} {what}.")

    t2w = choose_t2w(chooser)
    if t2w is None:
        damaged = [series for series in chooser.study.series if series.first.damaged]
        aside = f" that can be read, and the files of {series_named(damaged)} are damaged" if damaged else ""
        raise lacking(f"has no axial T2w{aside}")
    if not prostate and not is_prostate_protocol(t2w):
        raise lacking("has no T2w with a small field of view")
    elsewhere = [stack for stack in chooser.free if stack.diffusion or stack.kind == "adc"]
    chooser.keep_with(t2w)
    for step in (
        choose_diffusion,
        choose_dynamic,
        choose_t1,
        choose_echoes,
        choose_ready_maps,
        choose_spectroscopy,
    ):
        step(chooser)
    if not chooser.selection.choices.keys() & {"adc", "dwi"}:
        passed_over = chooser.selection.passed_over
        causes = [
            f" (of {one.name}: {passed_over[one.series[0]]})"
            for one in elsewhere
            if one.series[0] in passed_over
        ]
        raise lacking("has neither an ADC map nor DWI at two b-values that can be used" + "".join(causes[:1]))


def _no_role(chooser: Chooser, series: Series) -> str:
    if chooser.by_series[series]:
        return "the study is not analysed" if chooser.selection.refusal else "its acquisition fits no role"
    if any(instance.frames for instance in series.instances):
        return "its images are in colour, or lack pixels or a place in the patient"
    return "its files are damaged" if series.first.damaged else "it holds no images"
