"""The key of a job: equal keys mean equal results."""

import hashlib
import json
from collections.abc import Iterable, Mapping


def digest(value: object) -> str:
    """Of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def job_key(recipe: str, study_uid: str, instances: Mapping[str, Iterable[str]]) -> str:
    """`instances` gives the SOPInstanceUIDs chosen for each role, so the key needs only headers."""
    return digest([recipe, study_uid, {role: sorted(uids) for role, uids in instances.items()}])
