"""Groups the files of a folder tree or a zip by study and patient."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from ..domain.errors import DataError, UsageError
from ..domain.key import digest
from ..domain.study import Instance, Listing, StudyFiles, folder_name
from .files import File, folders
from .instance import Identity, read_identity, read_instance

MOST_KEPT_FRAMES = 20_000
NO_STUDY = "The input holds no DICOM study: it must be a folder or a zip with DICOM files."
UNOWNED = "Files of the input are too damaged to show their study, or cannot be opened: {}."
SHARED_UID = "Files of another patient carry this StudyInstanceUID too, and were kept apart."

Owner = tuple[str, str]  # The StudyInstanceUID and the patient.


@dataclass
class _Found:
    listings: list[Listing] = field(default_factory=list)
    count: int = 0
    unowned: int = 0  # Files beside these that are too damaged to show their study.
    fingerprint: bytes = b""

    def add(self, files: list[File]) -> None:
        self.listings.append(Listing.of(files[0].container, (file.name for file in files)))
        self.count += len(files)
        facts = [(file.name, file.size, file.stamp) for file in files]
        self.fingerprint = hashlib.sha256(self.fingerprint + ascii(facts).encode()).digest()


class _Search:
    """Keeps whole headers while there seems to be one study. After that it reads only whose a file is."""

    def __init__(self) -> None:
        self.studies: dict[Owner, _Found] = defaultdict(_Found)
        self.kept: list[Instance] | None = []
        self.unowned = 0
        self._first: Owner | None = None
        self._kept_frames = 0

    def add(self, files: list[File]) -> None:
        """The files of one folder."""
        by_owner: dict[Owner, list[File]] = defaultdict(list)
        strays: list[tuple[File, Identity | Instance]] = []
        for file in files:
            instance = read_identity(file) if self.kept is None else read_instance(file)
            if instance is None or instance.own:
                continue
            if instance.study_uid:
                owner = instance.study_uid, instance.patient
                by_owner[owner].append(file)
                self._keep(owner, instance)
            elif instance.damaged:
                strays.append((file, instance))
        # A file that is cut off before it says whose it is belongs with the rest of its folder.
        if len(by_owner) == 1:
            (owner,) = by_owner
            for file, instance in strays:
                by_owner[owner].append(file)
                self._keep(owner, instance)
        else:
            self.unowned += len(strays)
            for owner in by_owner:
                self.studies[owner].unowned += len(strays)
        for owner, owned in by_owner.items():
            self.studies[owner].add(owned)

    def _keep(self, owner: Owner, instance: Identity | Instance) -> None:
        self._first = self._first or owner
        if self.kept is not None and isinstance(instance, Instance):
            self.kept.append(instance)
            self._kept_frames += len(instance.frames) or 1
        if owner != self._first or self._kept_frames > MOST_KEPT_FRAMES:
            self.kept = None


def find_studies(path: Path) -> list[StudyFiles]:
    """Every study under a folder, in a zip or in one file, by UID. Our own results are passed over.

    What cannot be opened gives a study with a `fault`. Finding nothing else is an error.
    """
    if not path.exists():
        raise UsageError("The input does not exist.")
    search, faults = _Search(), []
    for files in folders(path.absolute()):
        if isinstance(files, DataError):
            faults.append(str(files))
        else:
            search.add(files)
    if not search.studies:
        raise DataError(
            faults[0] if faults else UNOWNED.format(search.unowned) if search.unowned else NO_STUDY
        )

    def warnings(found: _Found, patients: int) -> tuple[str, ...]:
        unowned = search.unowned if len(search.studies) == 1 else found.unowned
        return (UNOWNED.format(unowned),) * (unowned > 0) + (SHARED_UID,) * (patients > 1)

    patients: dict[str, list[_Found]] = defaultdict(list)
    for (uid, _), found in sorted(search.studies.items(), key=lambda item: (item[0][0], -item[1].count)):
        patients[uid].append(found)
    studies = [
        StudyFiles(
            uid=folder_name(uid) + (f"_{place}" if place > 1 else ""),
            listings=tuple(found.listings),
            fingerprint=found.fingerprint.hex(),
            warnings=warnings(found, len(sharing)),
            instances=tuple(search.kept or ()),
        )
        for uid, sharing in patients.items()
        for place, found in enumerate(sharing, 1)
    ]
    unread = {f"unread_{digest(fault)[:16]}": fault for fault in faults}
    return studies + [StudyFiles(uid, fingerprint=uid, fault=fault) for uid, fault in unread.items()]
