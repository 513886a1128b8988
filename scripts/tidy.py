"""Runs clang-tidy on the given sources, or on all that the build compiles.

A file that passed is skipped until it, a project header that it includes, its
flags or the checks change. TableGen must have run, so build first.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build/release"
TOOLS = ROOT / "build/tidy-env"
TOOLS_FILE = ROOT / "scripts/tidy-environment.yml"
VERDICTS = ROOT / "build/tidy-passed"
CONFIGURATION = [ROOT / ".clang-tidy", ROOT / "environment.yml", TOOLS_FILE]
INCLUDE = re.compile(rb'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
# A precompiled header serves only the compiler that made it. Going without also
# shows that each file includes what it needs.
PRECOMPILED = re.compile(r"-Xclang -include(-pch)? -Xclang \S+|-Winvalid-pch")


def compile_commands() -> dict[Path, list[str]]:
    """The compiler and its flags, for each source of ours."""
    commands = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if source.is_relative_to(ROOT) and not any(
            source.is_relative_to(ROOT / other) for other in ("build", ".conda")
        ):
            words = shlex.split(PRECOMPILED.sub("", entry["command"]))
            commands[source] = words[: words.index("-o")]
    return commands


@cache
def system_includes(compiler: str) -> list[str]:
    """Flags that show clang-tidy the standard library that `compiler` uses."""
    log = subprocess.run(
        [compiler, "-E", "-v", "-xc++", os.devnull],
        capture_output=True,
        text=True,
        check=True,
    ).stderr
    listed = log.split("<...> search starts here:")[1].split("End of search")[0]
    (builtin,) = TOOLS.glob("lib/clang/*/include")
    folders = [line.strip() for line in listed.strip().splitlines()]
    return ["-nostdinc"] + [
        f"-isystem{builtin if '/lib/clang/' in folder else folder}"
        for folder in folders
    ]


@cache
def included_by(file: Path) -> list[Path]:
    """The headers of ours, written or generated, that `file` names."""
    folders = [file.parent, ROOT / "include", BUILD / "include", ROOT / "lib", ROOT]
    folders += [top / "examples/hello/include" for top in (ROOT, BUILD)]
    names = [name.decode() for name in INCLUDE.findall(file.read_bytes())]
    candidates = [folder / name for name in names for folder in folders]
    return [path.resolve() for path in candidates if path.is_file()]


def reachable(file: Path, seen: set[Path]) -> Iterator[Path]:
    if file not in seen:
        seen.add(file)
        yield file
        for header in included_by(file):
            yield from reachable(header, seen)


def verdict_file(source: Path, flags: list[str]) -> Path:
    digest = hashlib.sha256(" ".join(flags).encode())
    for file in [*CONFIGURATION, *reachable(source, set())]:
        digest.update(hashlib.sha256(file.read_bytes()).digest())
    return VERDICTS / digest.hexdigest()


def passes(source: Path, command: list[str]) -> bool:
    compiler, *flags = command
    verdict = verdict_file(source, flags)
    if verdict.exists():
        return True
    tidy = [str(TOOLS / "bin/clang-tidy"), "--quiet", str(source)]
    result = subprocess.run(
        [*tidy, "--", *flags, *system_includes(compiler)],
        cwd=BUILD,
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode != 0:
        print(result.stdout or result.stderr, end="", flush=True)
        return False
    verdict.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=lambda name: Path(name).resolve())
    named = parser.parse_args().files
    commands = compile_commands()

    sources = [source for source in commands if not named or source in named]
    # A header is checked through a source that includes it.
    for file in named:
        if not any(file in reachable(source, set()) for source in sources):
            user = next((s for s in commands if file in reachable(s, set())), None)
            if user is None:
                parser.error(f"the build does not compile {file}")
            sources.append(user)

    subprocess.run([ROOT / "scripts/environment.sh", TOOLS, TOOLS_FILE], check=True)
    VERDICTS.mkdir(exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = list(pool.map(lambda file: passes(file, commands[file]), sources))
    print(f"clang-tidy: {verdicts.count(False)} of {len(sources)} files have findings")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
