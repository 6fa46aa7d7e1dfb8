from functools import cache

import pytest

from support.measured import POSTURES, classified, exported, partly_assessed


@pytest.fixture(scope="session")
def written(tmp_path_factory):
    """`written(posture)` is a phantom with every output in its `folder`.

    It has one lesion, on the patient's left, and some gland on the right that was not assessed.
    """

    @cache
    def case(posture="head first"):
        folder = tmp_path_factory.mktemp("outputs")
        return exported(partly_assessed(classified(**POSTURES[posture])), folder, nifti=True)

    return lambda posture="head first": case(posture)
