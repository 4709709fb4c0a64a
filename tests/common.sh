#!/bin/bash
# Sourced by each test script: $root is the checkout, and $scratch a folder that lasts until the end.
set -euo pipefail

# shellcheck disable=SC2034
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# expect_failure PATTERN COMMAND...: the command fails, and what it prints matches the pattern. That
# is then in $output.
expect_failure() {
    local pattern=$1
    shift
    if output=$("$@" 2>&1); then fail "this should not have worked: $*"; fi
    grep -qE -- "$pattern" <<<"$output" || fail "$* did not say \"$pattern\", but:"$'\n'"$output"
}
