import ast
from pathlib import Path

OPERATORS = Path(__file__).parents[1] / "operators"


def packages_imported(path):
    """The first name below operators/ of each relative import, or `app`."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            target = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            yield target.relative_to(OPERATORS).parts[0] if target.is_relative_to(OPERATORS) else "app"


def test_a_stage_imports_only_itself_and_the_domain():
    crossings = [
        (str(path), package)
        for path in OPERATORS.glob("*/**/*.py")
        for package in packages_imported(path)
        if package not in ("domain", path.relative_to(OPERATORS).parts[0])
    ]
    assert crossings == []
