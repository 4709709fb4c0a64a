#!/bin/bash
# The task macros under gcc and clang, as C11 and as C++17. usage: macros.sh LIBRARY
source "$(dirname "$0")/common.sh"
library=$1
export LC_ALL=C
ulimit -c 0
cd "$root/tests/macros"

readonly strict=(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)
compile() { "${compiler[@]}" -I"$root/runtime/include" "$@"; }
build() { compile "${strict[@]}" "$@" -xnone "$library" -pthread -o "$scratch/program"; }

check_rejections() {
    local file=$1 case pattern
    compile "${strict[@]}" -fsyntax-only "$file"
    # No warning flags here: these must be errors whatever the user's settings.
    while read -r case pattern; do
        [[ $case != CXX_* || ${compiler[0]} == *++* ]] || continue
        expect_failure "error: .*($pattern)" compile -fsyntax-only -D"$case" "$file"
        [[ $case != *TYPE_* || $(grep -c 'error: ' <<<"$output") == 1 ]] ||
            fail "${compiler[0]} gives more than one error for $case:"$'\n'"$(grep 'error: ' <<<"$output")"
    done < <(sed -nE 's|^#ifdef ([A-Z_]+) +/\* (.*) \*/$|\1 \2|p' "$file")
}

check_signatures() {
    local most pattern signature
    compile "${strict[@]}" -fsyntax-only signature.c
    while IFS='|' read -r most pattern signature; do
        expect_failure "error: .*$pattern" compile -fsyntax-only -DSIGNATURE="$signature" signature.c
        (($(grep -c 'error: ' <<<"$output") <= most && $(wc -l <<<"$output") <= 70)) ||
            fail "${compiler[0]} says too much about $signature:"$'\n'"$output"
    done < <(grep -v '^#' signatures.txt)
}

check_misuses() {
    local scheduler
    build -w -O1 -DFW_CHECKED misused.c # the compiler notices some of them too
    schedulers=$("$scratch/program")
    [[ -n $schedulers ]] || fail "there is no scheduler"
    for scheduler in $schedulers; do
        misuse() { "$scratch/program" "$scheduler" "$1"; }
        misuse none
        expect_failure "task leaf: a handle was joined twice" misuse twice
        expect_failure "task leaf: a handle was joined twice" misuse copy
        expect_failure "task leaf: a handle was joined twice" misuse after-join-all
        expect_failure "task misuse: it returned without joining" misuse never
        expect_failure "task leaf: .* joined by a task that did not fork it" misuse stranger
    done
}

check_exceptions() {
    local place scheduler
    build -O1 thrown.cpp
    for place in $("$scratch/program"); do
        for scheduler in $schedulers; do
            expect_failure "what\(\): +bad input" "$scratch/program" "$scheduler" "$place"
        done
    done
}

for words in "gcc -xc -std=c11" "clang-22 -xc -std=c11" "g++ -xc++ -std=c++17" "clang++-22 -xc++ -std=c++17"; do
    read -ra compiler <<<"$words"
    if ! command -v "${compiler[0]}" >/dev/null; then
        echo "skipped: ${compiler[0]} is not installed"
        continue
    fi
    compile "${strict[@]}" -fsyntax-only -DFW_CHECKED accepted.c
    build -O2 accepted.c parity.c
    "$scratch/program"
    check_rejections rejected.c
    check_signatures
    check_misuses
    if [[ ${compiler[0]} == *++* ]]; then
        check_rejections rejected.cpp
        check_exceptions
    fi
    echo "ok $words"
done
