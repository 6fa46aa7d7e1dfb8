"""Writes the outputs that the settings ask for, all from the one set of findings."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from pydicom import Dataset

from ..domain.case import Measured
from ..domain.volume import Volume
from ..domain.volume_files import write_volume
from .header import Header
from .options import ExportOptions
from .overlay import overlay_images
from .page import page
from .parametric_map import parameter_maps, probability_map
from .report import encapsulated, report_pdf
from .segmentation import segmentation
from .segments import segments_of
from .source import Source
from .structure_set import structure_set
from .structured_report import structured_report
from .view import View


def write_outputs(case: Measured, options: ExportOptions) -> None:
    """Into `case.folder`."""
    with _collector_paused():
        source = Source(case.inputs)
        header = Header(source.first, case.key, case.request.replaces)
        segments = segments_of(case)
        view = View(case, segments, options.overlay_threshold)

        def save(name: str, dataset: Dataset) -> None:
            dataset.save_as(case.folder / f"{name}.dcm", enforce_file_format=True)

        if options.segmentation:
            save("segmentation", segmentation(segments, header, source))
        if options.probability_map:
            save("probability", probability_map(case, header, source))
        if options.parameter_maps:
            for name, dataset in parameter_maps(case, header, source):
                save(name, dataset)
        if options.structured_report:
            save("measurements", structured_report(case, segments, header, source))
        if options.structure_set:
            save("structures", structure_set(segments, header, source))
        if options.overlay:
            for image in overlay_images(view, header, source):
                save(f"overlay-{int(image.InstanceNumber):03}", image)
        if options.report or options.report_file:
            pdf = report_pdf(case, view, header)
            if options.report:
                save("report", encapsulated(pdf, header, source))
            if options.report_file:
                (case.folder / "report.pdf").write_bytes(pdf)
        if options.html:
            (case.folder / "report.html").write_text(page(case, view, header), encoding="utf-8")
        if options.nifti:
            _write_nifti(case)


def _write_nifti(case: Measured) -> None:
    """All on the T2w's grid."""
    grid = case.gland.grid
    volumes = {
        "t2w": case.inputs.t2w,
        "gland": case.gland,
        "zones": case.zones,
        "lesions": case.lesion_labels,
        "probability": case.probability,
        # ITK reads a NaN in NIfTI as 0, which would look benign.
        "assessed": Volume(np.isfinite(case.probability.array), grid),
    }
    for name, volume in (volumes | {name: made.volume for name, made in case.maps.items()}).items():
        write_volume(volume.resampled(grid), case.folder / f"{name}.nii.gz")


@contextmanager
def _collector_paused() -> Iterator[None]:
    """highdicom loads 22 MB of tables on first use, which is far slower while garbage is collected."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()
