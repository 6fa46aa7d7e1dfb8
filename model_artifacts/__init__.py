"""The shipped models. They are for non-commercial research: see LICENSE.md in this folder."""

from pathlib import Path

SHIPPED = Path(__file__).parent
