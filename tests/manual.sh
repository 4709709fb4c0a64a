#!/bin/bash
# The man page has the commands and flags that --help has, and no others. usage: manual.sh FORKWISE
source "$(dirname "$0")/common.sh"
forkwise=$1
sed 's/\\-/-/g' "$root/docs/forkwise.1" >"$scratch/page"

flags() { grep -oE -- '--[a-z][a-z-]+' | sort -u; }

"$forkwise" --help >"$scratch/help"
mapfile -t commands < <(awk 'is_listing && /^  [a-z]/ { print $1 }
                             tolower($0) ~ /^subcommands:/ { is_listing = 1 }' "$scratch/help")
((${#commands[@]} > 0)) || fail "--help lists no commands"
for command in "${commands[@]}"; do
    grep -qE "^\.SS \"?forkwise $command\b" "$scratch/page" || fail "no section on $command"
    "$forkwise" "$command" --help >>"$scratch/help"
done
diff <(flags <"$scratch/help") <(flags <"$scratch/page") ||
    fail "--help has (<) other flags than docs/forkwise.1 (>)"
