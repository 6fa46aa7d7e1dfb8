"""A picture as a Secondary Capture image, which every viewer shows."""

from PIL import Image, ImageDraw
from pydicom import Dataset
from pydicom.uid import SecondaryCaptureImageStorage

from ..domain.result import NOTICE
from .fonts import picture_font
from .header import Header

SIZE_PX = 512
BANNER_PX = 24
AMBER = (255, 200, 60)


def draw_banner(picture: Image.Image) -> None:
    draw = ImageDraw.Draw(picture)
    draw.rectangle((0, 0, SIZE_PX, BANNER_PX), "black")
    draw.text((SIZE_PX / 2, BANNER_PX / 2), NOTICE.upper(), AMBER, picture_font(14, bold=True), "mm")


def capture(name: str, picture: Image.Image, header: Header) -> Dataset:
    """`picture` is RGB, and names no patient."""
    dataset = header.new(
        name,
        SecondaryCaptureImageStorage,
        Modality="OT",
        BodyPartExamined="PROSTATE",
        ConversionType="WSD",
        ImageType=["DERIVED", "SECONDARY"],
        PatientOrientation=None,
        BurnedInAnnotation="NO",
        Rows=picture.height,
        Columns=picture.width,
        SamplesPerPixel=3,
        PhotometricInterpretation="RGB",
        PlanarConfiguration=0,
        BitsAllocated=8,
        BitsStored=8,
        HighBit=7,
        PixelRepresentation=0,
    )
    dataset.add_new("PixelData", "OB", picture.tobytes())
    return dataset
