"""A web page that scrolls through the slices. It is one file, and loads nothing from anywhere."""

import base64
from functools import cache
from io import BytesIO
from typing import Any

import jinja2
import numpy as np
from PIL import Image

from ..domain.case import Measured
from ..domain.result import NOTICE
from . import provenance, wording
from .header import Header
from .segments import COLOURS
from .view import TITLES, View

UNITS = 1000  # Outlines are drawn in a square of this size.


def page(case: Measured, view: View, header: Header) -> str:
    rows = wording.lesion_rows(case.findings)
    lesion_slices = [view.t2w_slices.index(lesion.t2w_slice) for lesion in case.findings.lesions]
    return _template().render(
        notice=NOTICE,
        patient=provenance.patient(header),
        headline=wording.headline(case.findings),
        summary=wording.summary(case.findings),
        warnings=provenance.warnings(case, header),
        rows=list(zip(rows, lesion_slices, strict=True)),
        table_note=wording.table_note(rows[0] if rows else ()),
        methods=provenance.methods(case, header) | {"Limits": wording.LIMITS},
        titles={name: TITLES[name] for name in view.names},
        keys=[(label, COLOURS[kind]) for kind, label in view.keys_with_maps.items()],
        ticks=view.ticks,
        bar=_address(view.colour_bar(128), "png"),
        units=UNITS,
        first_slice=lesion_slices[0] if rows else view.middle,
        slices=[_slice(view, index) for index in range(view.grid.shape[0])],
    )


@cache
def _template() -> jinja2.Template:
    loader = jinja2.PackageLoader(str(__package__), ".")
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True).get_template("page.html")


def _slice(view: View, index: int) -> dict[str, Any]:
    return {
        "number": view.image_numbers[index],
        "greys": {name: _address(view.grey(name, index), "jpeg", quality=90) for name in view.names},
        "colour": _address(view.colour(index), "png", compress_level=1),
        "outlines": [
            {
                "path": "".join(f"M{' '.join(map(str, _scaled(ring.ravel())))}Z" for ring in rings),
                "colour": COLOURS[segment.kind],
                "rank": segment.rank,
                "label": _scaled(view.label_place(rings)),
            }
            for segment, rings in view.outlines(index)
        ],
    }


def _scaled(places: np.ndarray) -> list[int]:
    return np.rint(places * UNITS).astype(int).tolist()


def _address(picture: Image.Image, kind: str, **settings: int) -> str:
    encoded = BytesIO()
    picture.save(encoded, kind, **settings)
    return f"data:image/{kind};base64,{base64.b64encode(encoded.getvalue()).decode()}"
