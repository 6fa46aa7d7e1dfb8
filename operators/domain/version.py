"""The software's version, which is part of every job key."""

VERSION = "0.1.0"
