"""The files of a folder tree or a zip. A zip is read where it lies, and nothing is ever extracted."""

import os
import stat
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..domain.errors import DataError
from ..domain.study import Listing
from .limits import MAX_FILES_IN_ZIP

READ_ERRORS = (OSError, EOFError, KeyError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error)
SYSTEM_FOLDERS = ("lost+found", "System Volume Information", "$RECYCLE.BIN", ".Trashes", ".Spotlight-V100")
ZIP64_END = b"PK\x06\x06"
ZIP_TAIL_BYTES = 66_000  # The end records, and the longest comment.


class File(NamedTuple):
    container: Path  # A folder or a zip.
    name: str
    zipped: bool
    size: int
    stamp: int  # Changes with the content.

    @property
    def folder(self) -> str:
        return f"{self.container}/{self.name.rpartition('/')[0]}"

    def read(self, count: int) -> bytes:
        """Up to `count` bytes from the start. Raises one of `READ_ERRORS`."""
        if self.zipped:
            with _archive(self.container).open(self.name) as member:
                return member.read(count)
        with open(f"{self.container}/{self.name}", "rb") as stream:  # noqa: PTH123  A Path costs as much as the read.
            return stream.read(count)


def folders(root: Path) -> Iterator[list[File] | DataError]:
    """The files of each folder and zip under `root`, in a fixed order. What cannot be opened is an error."""
    if root.is_file():
        yield from _zip_folders(root) if _is_zip(root) else [_on_disk(root.parent, [root.name])]
        return
    seen: set[Path] = set()  # Links may lead back.
    closed: list[OSError] = []
    for name, children, names in os.walk(root, onerror=closed.append, followlinks=True):
        folder = Path(name)
        if folder.resolve() in seen:
            children.clear()
            continue
        seen.add(folder.resolve())
        children[:] = sorted(child for child in children if child not in SYSTEM_FOLDERS)
        files = _on_disk(folder, sorted(names))
        zips = [file for file in files if file.name.lower().endswith(".zip") and file.name[:2] != "._"]
        yield [file for file in files if not file.name.lower().endswith(".zip")]
        for file in zips:
            yield from _zip_folders(folder / file.name)
    if closed:
        yield DataError(f"Folders of the input cannot be opened ({closed[0].strerror}): {len(closed)}.")


def listed_files(listing: Listing) -> list[File]:
    """Raises `DataError` if one has gone."""
    names = listing.names
    try:
        if listing.container.is_file():
            archive = _archive(listing.container)
            return [_member(listing.container, archive.getinfo(name)) for name in names]
        files = _on_disk(listing.container, names)
    except READ_ERRORS:
        files = []
    if len(files) < len(names):
        raise DataError("Files of the study were moved or removed after they were found.")
    return files


def _on_disk(folder: Path, names: list[str]) -> list[File]:
    files = []
    for name in names:
        try:
            status = os.stat(f"{folder}/{name}")  # noqa: PTH116
        except OSError:  # A link to nowhere.
            continue
        if stat.S_ISREG(status.st_mode):
            files.append(File(folder, name, False, status.st_size, status.st_mtime_ns))
    return files


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" or zipfile.is_zipfile(path)


def _member(path: Path, info: zipfile.ZipInfo) -> File:
    return File(path, info.filename, True, info.file_size, info.CRC)


def _zip_folders(path: Path) -> Iterator[list[File] | DataError]:
    which = f"A zip of {path.stat().st_size:,} bytes"  # Its name may be the patient's.
    try:
        if (count := _declared_count(path)) > MAX_FILES_IN_ZIP:
            yield DataError(f"{which} holds {count:,} files, more than the limit of {MAX_FILES_IN_ZIP:,}.")
            return
        members = [info for info in _archive(path).infolist() if not info.is_dir()]
    except READ_ERRORS:
        yield DataError(f"{which} cannot be opened: it is damaged or cut off.")
        return
    if any(info.flag_bits & 1 for info in members):
        yield DataError(f"{which} is protected by a password: unpack it first.")
    elif any(info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for info in members):
        yield DataError(f"{which} is compressed by another method than Deflate: unpack it first.")
    else:
        if any(
            info.filename.lower().endswith(".zip") and "__MACOSX" not in info.filename for info in members
        ):
            yield DataError(f"{which} holds another zip, which is not opened: unpack the outer one first.")
        by_folder = defaultdict(list)
        for info in members:
            by_folder[info.filename.rpartition("/")[0]].append(info)
        for folder in sorted(by_folder):
            yield sorted(_member(path, info) for info in by_folder[folder])


def _declared_count(path: Path) -> int:
    """From the Zip64 end record, since `zipfile` loads the whole directory before it can be asked."""
    with path.open("rb") as stream:
        stream.seek(max(path.stat().st_size - ZIP_TAIL_BYTES, 0))
        _, found, record = stream.read().rpartition(ZIP64_END)
    return int.from_bytes(record[28:36], "little") if found and record[52:56] == b"PK\x06\x07" else 0


def _archive(path: Path) -> zipfile.ZipFile:
    status = path.stat()
    return _open_archive(path, (status.st_mtime_ns, status.st_size, os.getpid()))


@lru_cache(maxsize=4)
def _open_archive(path: Path, _identity: tuple[int, ...]) -> zipfile.ZipFile:
    """Kept open, since opening reads the whole directory. A forked process must not share the position."""
    return zipfile.ZipFile(path)
