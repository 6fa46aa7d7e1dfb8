"""What the reader refuses. Each limit lies well above what scanners and archives deliver."""

MAX_FILES_IN_STUDY = 50_000
MAX_FILES_IN_ZIP = 1_000_000
MAX_FRAMES_IN_STUDY = 100_000
MAX_FILE_BYTES = 2 * 1024**3  # Unzipped and decompressed.
MAX_STUDY_BYTES = 32 * 1024**3  # Unzipped.
MAX_HEADER_BYTES = 128 * 1024**2
