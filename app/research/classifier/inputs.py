"""What `train` and `evaluate` both start with: the parameters, the zone spline and the patients."""

from collections.abc import Sequence
from pathlib import Path

from ....operators.classify.model import read_model
from ....operators.classify.splines import Logistic
from ....operators.domain.errors import DataError, UsageError
from ....operators.domain.parameters import UNITS
from ...models import model_folder
from ..cohort import Patient, read_cohort, some
from ..progress import progress, warn
from .anatomy import fit_zone_spline
from .examples import Examples, read_example

USUAL_PARAMETERS = ("adc", "highb", "ktrans")


def choose_parameters(patients: Sequence[Patient], wanted: str | None) -> list[str]:
    """`wanted` is a list as the user typed it. By default, the usual ones that half of the patients have."""
    counts = {name: sum(bool(patient.path(name)) for patient in patients) for name in UNITS}
    if wanted is None:
        common = [name for name, count in counts.items() if 2 * count >= len(patients)]
        names = [name for name in common if name in USUAL_PARAMETERS] or common
        if not names:
            raise DataError(f"Most cases have no parameter map: expected images named {', '.join(UNITS)}.")
        return names
    names = list(dict.fromkeys(wanted.lower().replace(",", " ").split()))
    if not names or not set(names) <= set(UNITS):
        raise UsageError(f"--parameters takes some of {', '.join(UNITS)}, and not {wanted!r}.")
    if absent := [name for name in names if not counts[name]]:
        raise DataError(f"No case has a map of {absent[0]}. `prepare` makes the maps that a study allows.")
    return names


def zone_spline(atlas: Path | None) -> Logistic:
    return fit_zone_spline(read_cohort(atlas)) if atlas else read_model(model_folder("classifier")).zone


def read_examples(patients: Sequence[Patient], parameters: Sequence[str], zone: Logistic) -> Examples:
    examples = Examples(
        read_example(one, parameters, zone) for one in progress(patients, "Reading the cohort")
    )
    if blank := [entry.name for entry in examples.entries if not entry.assessed]:
        warn(f"No voxel can be assessed in {some(blank)}, so only the masks are used.")
    return examples
