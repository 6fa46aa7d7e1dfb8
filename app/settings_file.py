"""Reads the settings file as people type it, and names each mistake."""

from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from ..operators.domain.errors import UsageError
from .settings import Settings


def read_settings(path: Path | None) -> Settings:
    """From YAML or JSON. With no file, the defaults. A path in the file is relative to the file."""
    if path is None:
        return Settings()
    try:
        values = yaml.load(path.read_bytes(), _Loader)
        return Settings.model_validate(values or {}, context={"folder": path.parent})
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UsageError(f"{path}, line {line}: {error.problem}.") from error
    except yaml.YAMLError as error:
        raise UsageError(f"{path} is not UTF-8 or UTF-16 text.") from error
    except ValidationError as error:
        raise UsageError(f"{path}: {'; '.join(_mistake(each) for each in error.errors())}.") from error


class _Loader(yaml.SafeLoader):
    """Ignores the letter case of keys and what is left blank, and refuses a key that is given twice."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                key.value = key.value.strip().lower().replace("-", "_").replace(" ", "_")
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"{key.value} is given twice", problem_mark=key.start_mark
                    )
                seen.add(key.value)
        return {
            key: value for key, value in super().construct_mapping(node, deep).items() if value is not None
        }


def _mistake(error: Any) -> str:
    name = ".".join(map(str, error["loc"])) or "the file"
    if error["type"] == "extra_forbidden":
        known = _names(Settings)
        alike = [each for each in known if each.endswith(f".{error['loc'][-1]}")] or get_close_matches(
            name, known
        )
        return f"{name} is not a setting" + (f" (did you mean {alike[0]}?)" if alike else "")
    if error["type"] == "model_type":
        return f"{name} must hold lines of the form `key: value`"
    return f"{name} is {error['input']!r:.40}, but {error['msg'][0].lower()}{error['msg'][1:]}"


def _names(model: type[BaseModel]) -> list[str]:
    names = []
    for name, field in model.model_fields.items():
        names.append(name)
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            names += [f"{name}.{inner}" for inner in _names(field.annotation)]
    return names
