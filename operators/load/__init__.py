"""Finds DICOM files and groups their headers into studies and series."""
