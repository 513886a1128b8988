#!/bin/sh
# Usage: environment.sh PREFIX FILE
# Makes the conda environment PREFIX hold what FILE lists. A copy of FILE in the
# environment records what is installed, so an unchanged one costs nothing.
set -eu

mkdir -p "$(dirname "$1")"
prefix=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
file=$2
installed=$prefix/installed.yml
cmp -s "$file" "$installed" && exit 0

for tool in micromamba "${MAMBA_EXE:-mamba}" "${CONDA_EXE:-conda}" ""; do
  command -v "$tool" >/dev/null 2>&1 && break
done
if [ -z "$tool" ]; then
  echo "error: building Plait needs micromamba, mamba or conda on PATH" >&2
  exit 1
fi

echo "Installing $file into $1 with $(basename "$tool")" >&2
export CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true
if [ ! -d "$prefix/conda-meta" ]; then
  "$tool" env create --prefix "$prefix" --file "$file" >&2
elif [ "$(basename "$tool")" = micromamba ]; then
  # Unlike `env update`, this leaves alone what already satisfies the file.
  "$tool" install --prefix "$prefix" --file "$file" >&2
else
  "$tool" env update --prefix "$prefix" --file "$file" >&2
fi
cp "$file" "$installed"
