"""DejaVu Sans, from matplotlib's files but without its slow import, and the system's other fonts."""

import shutil
import subprocess
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from PIL import ImageFont


@cache
def font_file(bold: bool = False) -> Path:
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return Path(str(distribution("matplotlib").locate_file(f"matplotlib/mpl-data/fonts/ttf/{name}")))


@cache
def picture_font(size_px: int, bold: bool = False) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_file(bold), size_px)


def system_font(text: str, size_px: int) -> ImageFont.FreeTypeFont | None:
    """An installed font that has every character of `text`, if fontconfig knows one."""
    program = shutil.which("fc-match")
    if program is None:
        return None
    wanted = {ord(character) for character in text}
    pattern = "sans-serif:charset=" + " ".join(f"{code:x}" for code in wanted)
    command = [program, "--format", "%{file}\n%{index}\n%{charset}", pattern]
    answer = subprocess.run(command, capture_output=True, text=True, check=False).stdout.split("\n")
    if len(answer) != 3:
        return None
    path, index, charset = answer
    spans = [[int(end, 16) for end in span.split("-")] for span in charset.split()]
    if all(any(span[0] <= code <= span[-1] for span in spans) for code in wanted):
        return ImageFont.truetype(path, size_px, index=int(index))
    return None
