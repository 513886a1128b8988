"""Runs the RUN lines of the tests below this folder. Point lit at the build's test/."""

import os
from pathlib import Path

import lit.formats

build = Path(config.hello_build)

config.name = "Hello"
config.suffixes = [".mlir", ".sql"]
config.test_format = lit.formats.ShTest()
config.test_source_root = str(Path(__file__).parent)
config.test_exec_root = str(build / "test")
config.substitutions.append(("%plugin", str(build / "lib/libHelloPlugin.so")))
config.environment["PATH"] = os.pathsep.join(
    [
        str(build / "bin"),
        f"{config.plait_prefix}/bin",
        f"{config.llvm_prefix}/bin",  # lli
        f"{config.llvm_prefix}/libexec/llvm",  # FileCheck, not
        config.environment["PATH"],
    ]
)
