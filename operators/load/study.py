"""Reads the headers of one study, and groups them into series."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ..domain.errors import DataError
from ..domain.study import Instance, Series, Study, StudyFiles
from .files import listed_files
from .instance import read_instance
from .limits import MAX_FILE_BYTES, MAX_FILES_IN_STUDY, MAX_FRAMES_IN_STUDY, MAX_STUDY_BYTES


def load_study(files: StudyFiles) -> Study:
    if files.fault:
        raise DataError(files.fault)
    if files.instances:
        _check_sizes([instance.size_bytes for instance in files.instances])
        return study_of(files.instances, files.warnings)
    listed = [file for listing in files.listings for file in listed_files(listing)]
    _check_sizes([file.size for file in listed])
    return study_of(filter(None, map(read_instance, listed)), files.warnings)


def study_of(instances: Iterable[Instance], warnings: tuple[str, ...] = ()) -> Study:
    """From the objects of one study, in any order."""
    distinct = _distinct(instance for instance in _counted(instances) if not instance.own)
    owners = {(instance.study_uid, instance.patient) for instance in distinct if instance.study_uid}
    if len(owners) > 1:
        raise DataError("The images belong to more than one patient or study, and these are never combined.")

    by_series: dict[str, list[Instance]] = defaultdict(list)
    in_folder: dict[str, set[str]] = defaultdict(set)
    for instance in distinct:
        if instance.series_uid:
            by_series[instance.series_uid].append(instance)
            in_folder[instance.folder].add(instance.series_uid)
    unplaced = 0
    for instance in distinct:
        if not instance.series_uid and instance.damaged and len(in_folder[instance.folder]) == 1:
            by_series[min(in_folder[instance.folder])].append(instance)
        elif not instance.series_uid:
            unplaced += 1
    if unplaced:
        warnings += (f"Files that are too damaged to show their series were left out: {unplaced}.",)
    series = [Series(tuple(members)) for members in by_series.values()]
    series.sort(key=lambda one: (one.first.series_number or 0, one.uid))
    return Study(min(owners)[0] if owners else "", tuple(series), warnings)


def _check_sizes(sizes: list[int]) -> None:
    if len(sizes) > MAX_FILES_IN_STUDY:
        raise DataError(f"The study has {len(sizes):,} files, more than the limit of {MAX_FILES_IN_STUDY:,}.")
    for what, size, limit in (
        ("A file of the study", max(sizes, default=0), MAX_FILE_BYTES),
        ("The study", sum(sizes), MAX_STUDY_BYTES),
    ):
        if size > limit:
            raise DataError(f"{what} takes {size / 2**30:.1f} GiB, more than the limit of {limit >> 30} GiB.")


def _counted(instances: Iterable[Instance]) -> Iterator[Instance]:
    frames = 0
    for instance in instances:
        frames += len(instance.frames)
        if frames > MAX_FRAMES_IN_STUDY:
            raise DataError(f"The study has more images than the limit of {MAX_FRAMES_IN_STUDY:,}.")
        yield instance


def _distinct(instances: Iterable[Instance]) -> list[Instance]:
    """One of each object's copies, a whole one if there is one. Some anonymisers give many images one UID."""
    by_uid: dict[str, dict[object, Instance]] = defaultdict(dict)
    for instance in sorted(
        instances, key=lambda one: (one.damaged, one.number or 0, one.uid, -one.size_bytes)
    ):
        copies = by_uid[instance.uid]
        if not instance.uid:
            copies[instance] = instance
        elif instance.frames or not copies:
            copies.setdefault((instance.series_uid, instance.number, instance.frames), instance)
    return sorted((one for copies in by_uid.values() for one in copies.values()), key=lambda one: one.damaged)
