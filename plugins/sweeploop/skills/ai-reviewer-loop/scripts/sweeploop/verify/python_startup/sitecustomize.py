"""Run by each Python that a check starts, when other checkouts of the project exist.

An editable install leads to the checkout that it was made in. This leads it to the one that is
being checked, which is the first of SWEEPLOOP_CHECKOUTS. It must work on any Python 3.
"""

import importlib.machinery
import importlib.util
import os
import sys

TARGET, *ORIGINS = os.environ.get("SWEEPLOOP_CHECKOUTS", "").split(os.pathsep)


def _is_under(path: str, folder: str) -> bool:
    return (os.path.normcase(path) + os.sep).startswith(os.path.normcase(folder) + os.sep)


def _redirected(path: str) -> str:
    real = os.path.realpath(path)
    is_installed = "-packages" in real or "/lib/python" in real
    for origin in ORIGINS:
        is_ours = _is_under(real, TARGET) and not _is_under(origin, TARGET)
        is_python = _is_under(real, sys.base_prefix) and _is_under(sys.base_prefix, origin)
        if _is_under(real, origin) and not (is_ours or is_installed or is_python):
            return TARGET + real[len(origin) :]
    return path


class _Finder:
    """Stands in for the import hook that an editable install added."""

    def __init__(self, original: "importlib.abc.MetaPathFinder") -> None:
        self._original = original

    def find_spec(self, name: str, *rest: None) -> "importlib.machinery.ModuleSpec | None":
        spec = self._original.find_spec(name, *rest)
        if spec is None or not spec.origin:
            return spec
        file = _redirected(spec.origin)
        if file == spec.origin:
            return spec
        if not os.path.exists(file):
            return None
        return importlib.util.spec_from_file_location(name, file)


def _redirect_imports() -> None:
    sys.path[:] = [_redirected(entry) if os.path.isabs(entry) else entry for entry in sys.path]
    for index, finder in enumerate(sys.meta_path):
        if "editable" in getattr(finder, "__module__", ""):
            sys.meta_path[index] = _Finder(finder)  # type: ignore[call-overload, arg-type]


def _run_the_usual_startup() -> None:
    """This file hides any other of its name."""
    here = os.path.dirname(os.path.realpath(__file__))
    others = [entry for entry in sys.path if os.path.realpath(entry) != here]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if __name__ == "sitecustomize":
    _redirect_imports()
    _run_the_usual_startup()
