"""The one-page report, as a PDF and as an Encapsulated PDF."""

from io import BytesIO

from pydicom import Dataset
from pydicom.sr.coding import Code
from pydicom.uid import EncapsulatedPDFStorage
from reportlab import rl_config
from reportlab.lib.colors import Color, HexColor, black, white
from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas

from ..domain.case import Measured
from ..domain.result import NOTICE, Findings
from . import provenance, sector_diagram, wording
from .header import MODEL_NAME, Header, coded
from .lesion_panels import Panels
from .pdf_text import font, wrapped, write
from .source import Source
from .view import View

TITLE = "Prostate MRI: computer-aided detection"
MAX_LESIONS = 12
LEFT, RIGHT, TOP, BOTTOM = 32, A4[0] - 32, A4[1] - 30, 30  # In points.
WIDTH = RIGHT - LEFT
MAX_WARNING_LINES = 12  # At full size. More are set smaller, so that none is left out.
NAVY, GREY, RULE = HexColor("#1d3557"), HexColor("#59626d"), HexColor("#c9ced4")
ALERT, ALERT_FILL, STRIPE = HexColor("#8a4b00"), HexColor("#fff3d6"), HexColor("#f2f4f6")

rl_config.useA85 = False  # It would only make the pictures larger and slower to write.


def report_pdf(case: Measured, view: View, header: Header) -> bytes:
    buffer = BytesIO()
    # Left to itself, reportlab would name Helvetica, which it does not embed.
    canvas = Canvas(buffer, A4, invariant=True, initialFontName=font().fontName)  # pyright: ignore[reportArgumentType]
    canvas.setTitle(f"{TITLE}. {NOTICE}")
    canvas.setCreator(MODEL_NAME)
    y = _heading(canvas, provenance.patient(header))
    y = _summary(canvas, y, case.findings)
    y = _warnings(canvas, y, provenance.warnings(case, header))
    y = _table(canvas, y, case.findings)
    floor = _footer(canvas, provenance.methods(case, header))
    lesions = [segment for segment in view.outlined if segment.lesion][:MAX_LESIONS]
    Panels(canvas, view, LEFT, y, WIDTH).draw(lesions, floor)
    canvas.save()
    return buffer.getvalue()


def encapsulated(pdf: bytes, header: Header, source: Source) -> Dataset:
    return header.new(
        "report",
        EncapsulatedPDFStorage,
        Modality="DOC",
        ConversionType="WSD",
        ContentDate=None,
        ContentTime=None,
        AcquisitionDateTime=None,
        BurnedInAnnotation="YES",
        DocumentTitle=f"RESEARCH {TITLE}",
        ConceptNameCodeSequence=coded(Code("18748-4", "LN", "Diagnostic imaging report")),
        VerificationFlag="UNVERIFIED",
        SourceInstanceSequence=source.references,
        MIMETypeOfEncapsulatedDocument="application/pdf",
        EncapsulatedDocument=pdf + bytes(len(pdf) % 2),
        EncapsulatedDocumentLength=len(pdf),
    )


def _band(canvas: Canvas, top: float, height: float, colour: Color) -> None:
    canvas.setFillColor(colour)
    canvas.rect(LEFT, top - height, WIDTH, height, stroke=0, fill=1)


def _heading(canvas: Canvas, patient: dict[str, str]) -> float:
    _band(canvas, TOP, 26, NAVY)
    write(canvas, LEFT + 8, TOP - 17, TITLE, 11.5, bold=True, colour=white)
    write(canvas, RIGHT - 8, TOP - 16.5, NOTICE, 8.5, bold=True, colour=HexColor("#ffd166"), align="right")
    (_, name), *others = patient.items()
    write(canvas, LEFT, TOP - 43, name, 11, bold=True, max_width=WIDTH)
    details = "  ·  ".join(f"{label} {text}" for label, text in others)
    write(canvas, LEFT, TOP - 56, details, 8, colour=GREY, max_width=WIDTH)
    _band(canvas, TOP - 63, 0.5, RULE)
    return TOP - 70


def _summary(canvas: Canvas, top: float, findings: Findings) -> float:
    room, y = WIDTH - sector_diagram.WIDTH - 12, top - 12
    first, *rest = wording.headline(findings).replace(". ", ".\n").split("\n")
    write(canvas, LEFT, y, first, 12, bold=True, colour=NAVY, max_width=room)
    for sentence in rest:
        y -= 13
        write(canvas, LEFT, y, sentence, 9, bold=True, colour=NAVY)
    y -= 6
    for label, value in wording.summary(findings).items():
        y -= 14
        write(canvas, LEFT, y, label, 8.5, colour=GREY)
        colour = ALERT if label == "Not assessed" else black
        write(canvas, LEFT + 66, y, value, 8.5, colour=colour, max_width=room - 66)
    sector_diagram.draw_sector_diagram(canvas, RIGHT - sector_diagram.WIDTH, top, findings.lesions)
    return top - sector_diagram.HEIGHT - 8


def _warnings(canvas: Canvas, top: float, warnings: list[str]) -> float:
    if not warnings:
        return top
    size = 7.5
    while True:
        lines = [pair for text in warnings for pair in enumerate(wrapped(text, size, WIDTH - 22))]
        if len(lines) * size <= MAX_WARNING_LINES * 7.5:
            break
        size *= 0.9
    height = len(lines) * 1.25 * size + 7
    _band(canvas, top, height, ALERT_FILL)
    for at, (part, line) in enumerate(lines, 1):
        y = top - 2 - at * 1.25 * size + 0.1 * size
        write(canvas, LEFT + 6, y, "" if part else "!", size, bold=True, colour=ALERT)
        write(canvas, LEFT + 14, y, line, size, colour=ALERT, max_width=WIDTH - 20)
    return top - height - 6


def _table(canvas: Canvas, top: float, findings: Findings) -> float:
    rows = wording.lesion_rows(findings)[:MAX_LESIONS]
    if not rows:
        return top
    widths = {
        name: max(font(bold=True).stringWidth(text, 1) for text in (name, *(row[name] for row in rows))) + 1
        for name in rows[0]
    }
    scale = (WIDTH - 4) / sum(widths.values())
    size, step = min(8, scale), 13 if len(rows) <= 6 else 11
    for at, row in enumerate([{name: name for name in widths}, *rows]):
        if at % 2 == 0:
            _band(canvas, top, step, STRIPE if at else RULE)
        x, top = LEFT + 4, top - step
        for name, text in row.items():
            write(canvas, x, top + step / 2 - 0.36 * size, text, size, bold=at == 0 or name == "#")
            x += widths[name] * scale
    if more := len(findings.lesions) - len(rows):
        top -= 10
        write(canvas, LEFT, top, f"{more} more, with lower scores, are in the other results.", 8, bold=True)
    for line in wrapped(wording.table_note(rows[0]), 6.5, WIDTH):
        top -= 9
        write(canvas, LEFT, top, line, 6.5, colour=GREY)
    return top - 5


def _footer(canvas: Canvas, methods: dict[str, str]) -> float:
    """It grows upwards from the foot of the page."""
    y = BOTTOM
    for label, text in reversed([*methods.items(), ("Limits", f"{wording.LIMITS} {NOTICE}")]):
        for line in reversed(wrapped(text, 6.5, WIDTH - 54)):
            write(canvas, LEFT + 54, y, line, 6.5, colour=GREY, max_width=WIDTH - 54)
            y += 8.5
        write(canvas, LEFT, y - 8.5, label if text else "", 6.5, bold=True, colour=GREY)
    _band(canvas, y + 1, 0.5, RULE)
    return y + 4
