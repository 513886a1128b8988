"""scikit-build-core, with the tools of the environment that holds the dependencies.

That is the one whose Python runs pip, or that a venv was made from. It need not be
activated, in which case PATH leads to another CMake and compiler, or to none.
"""

import os
import sys
from pathlib import Path

from scikit_build_core.build import *  # noqa: F403


def _prepend(variable: str, folder: Path) -> None:
    folders = [str(folder), os.environ.get(variable)]
    os.environ[variable] = os.pathsep.join(filter(None, folders))


_environment = Path(sys.base_prefix)
_prepend("PATH", _environment / "bin")
_prepend("CMAKE_PREFIX_PATH", _environment)
