#!/bin/bash
# Compiles and runs every C and C++ sample of README.md and docs/. usage: samples.sh LIBRARY FORKWISE
source "$(dirname "$0")/common.sh"
library=$1 forkwise=$2

# Each sample is named after its page and line, and compiler messages point into the page.
awk -v folder="$scratch" '
    /^ *```/ && sample { close(sample); sample = ""; next }
    sample { print >sample }
    /^ *```(c|cpp)$/ {
        language = $0; sub(/.*`/, "", language)
        page = FILENAME; sub(/.*\//, "", page); sub(/\.md$/, "", page)
        sample = folder "/" page "-" FNR "." language
        printf "#line %d \"%s.md\"\n", FNR + 1, page >sample
    }' "$root"/*.md "$root"/docs/*.md

cd "$scratch"
for sample in *.c *.cpp; do
    [[ -f $sample ]] || fail "no sample was found for $sample"
    echo "--- $sample"
    if grep -q 'forkwise/workload.h' "$sample"; then
        "$forkwise" run --workload "$sample" --schedulers steal --threads 2 --rounds 1 --no-lock \
            --out "run-$sample" >/dev/null
    else
        compiler=(cc -std=gnu11)
        [[ $sample == *.c ]] || compiler=(c++ -std=c++17)
        "${compiler[@]}" -O1 -Wall -Wextra -Wpedantic -Werror -I"$root/runtime/include" "$sample" \
            "$library" -pthread -lm -o program
        timeout 60 ./program </dev/null || fail "$sample ended with status $?"
    fi
done
