#!/usr/bin/env bash
# Plants the bugs of bugs.txt, and shows that each is caught.
#
#   bugs.sh plant SOURCE COPY   copies a library file, with each of its bugs behind a switch
#   bugs.sh catch PROGRAM       switches each bug on in turn, and expects its checks to fail
set -euo pipefail

here=$(dirname "$0")
readonly found_a_fault=3

# Calls a function with $name, $file, $checks, $right and $wrong set, for each bug.
for_each_bug() {
    while read -r name file checks && read -r right && read -r wrong; do
        "$1"
    done < <(grep -v -e '^#' -e '^$' "$here/bugs.txt")
}

plant_one() {
    [[ $source == */lib/$file ]] || return 0
    local switched="(model_bug_is(\"$name\") ? ($wrong) : ($right))"
    text=${text/"$right"/"$switched"}
}

# A bug that no longer applies fails the test and not the build, which others may need meanwhile.
catch_one() {
    local matches output status=0
    matches=$(grep -cF -- "$right" "$here/../../lib/$file" || true)
    if ((matches != 1)); then
        echo "STALE   $name: lib/$file has $matches lines with: $right"
        failed=1
        return
    fi
    output=$("$program" quick "$checks" "$name") || status=$?
    if ((status == found_a_fault)); then
        echo "caught  $name: $(sed -n 's/.*FAULT: //p' <<<"$output")"
    else
        echo "MISSED  $name: the checks $checks exited with $status"
        failed=1
    fi
}

case $1 in
plant)
    source=$2
    text=$(<"$source")
    for_each_bug plant_one
    printf '%s\n' "$text" >"$3"
    ;;
catch)
    program=$2
    failed=0
    for_each_bug catch_one
    exit "$failed"
    ;;
esac
