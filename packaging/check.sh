#!/bin/sh
# Installs the last commit with pip, from git and from a wheel, and asks each copy a
# query from another folder with nothing activated. It takes one full build.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
offline="--no-build-isolation --no-deps"

create() { "$root/.conda/bin/python" -m venv --system-site-packages "$1"; }

ask() {
  test "$(env -i "$1/bin/plait" --format jsonl -c 'SELECT 6 * 7 AS n')" = '{"n":42}'
  env -i "$1/bin/python" -c '
import sys, plait
assert plait.__file__.startswith(sys.prefix), plait.__file__
assert plait.sql("SELECT 6 * 7 AS n").arrow().to_pylist() == [{"n": 42}]'
  echo "$1: answers"
}

create from-git
mkdir clones
TMPDIR=$scratch/clones from-git/bin/pip install $offline --no-clean "git+file://$root"
ask from-git

# The clone that pip left has all its objects, so this compiles nothing.
from-git/bin/pip wheel $offline clones/pip-req-build-*/
rm -rf clones
create from-wheel
from-wheel/bin/pip install --no-deps plait-*.whl
ask from-wheel
