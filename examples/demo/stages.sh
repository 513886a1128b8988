#!/bin/sh
# Usage: stages.sh PLAIT SCRIPT. Runs a query, and outlines its code at two stages.
set -e
echo
cat "$2"
"$1" --timer "$2"

echo
echo "--emit operate: the plan, the formula and the model share one module."
"$1" --emit operate "$2" | grep -oE '(^| )(operate|toy|ai)\.[A-Za-z_]+ *[%({]' |
  tr -d ' %({' | sort -u | paste -sd ' ' - | fold -sw 100

echo
echo "--emit llvm: both have melted into the scan's function, pipeline_0."
"$1" --emit llvm "$2" | grep '^define' | grep -oE '@[^(]+' | paste -sd ' ' -
