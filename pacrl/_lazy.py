"""Importing a package's names on first use, from the list that type checkers read."""

import ast
import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any


def homes(package: str) -> dict[str, str | None]:
    """The submodule that holds each listed name, or None if it is one.

    The list is the relative imports of ``__init__.pyi``. A package with code of its own, which a stub would
    hide from type checkers, has them in ``__init__.py`` under ``if TYPE_CHECKING``.
    """
    stub = Path(sys.modules[package].__path__[0], "__init__.pyi")
    tree = ast.parse((stub if stub.exists() else stub.with_suffix(".py")).read_text(encoding="utf-8"))
    imports = (line for line in ast.walk(tree) if isinstance(line, ast.ImportFrom) and line.level)
    return {alias.name: line.module for line in imports for alias in line.names}


def attach(package: str) -> tuple[list[str], Callable[[str], Any], Callable[[], list[str]]]:
    """The package's ``__all__``, ``__getattr__`` and ``__dir__``."""
    names = homes(package)

    def find(name: str) -> Any:
        if name not in names:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = importlib.import_module(f"{package}.{names[name] or name}")
        return getattr(module, name) if names[name] else module

    return list(names), find, lambda: sorted(names)
