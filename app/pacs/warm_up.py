"""Runs in the analyser's process, so that the first study does not wait for what the stages import late."""

import importlib
import pkgutil

from ... import operators


def import_stages(_analyser: object) -> None:
    for module in pkgutil.walk_packages(operators.__path__, f"{operators.__name__}."):
        importlib.import_module(module.name)
