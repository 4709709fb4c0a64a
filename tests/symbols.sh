#!/bin/bash
# What the libraries show to a linker. usage: symbols.sh STATIC SHARED
source "$(dirname "$0")/common.sh"
static=$1 shared=$2

names() { nm --defined-only --extern-only --portability "$@" | awk 'NF > 1 { print $1 }' | sort -u; }
dynamic() { objdump --private-headers "$shared" | awk -v tag="$1" '$1 == tag { print $2 }'; }

[[ $(dynamic SONAME) == libforkwise.so.0 ]] || fail "the soname is $(dynamic SONAME)"
if dynamic NEEDED | grep -vE '^(libc\.|libpthread\.|ld-)'; then fail "it needs more than libc"; fi
if names "$static" | grep -v '^fw_'; then fail "the static library takes names without fw_"; fi

grep -rhE '^FW_API' "$root/runtime/include" | sed -E 's/[(;].*//; s/.*[ *]//' | sort -u >"$scratch/declared"
names --dynamic "$shared" | diff "$scratch/declared" - ||
    fail "the headers declare (<) other symbols than the shared library exports (>)"
