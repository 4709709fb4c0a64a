#!/bin/bash
# ci/install-packages, with a list of its own and stand-ins for the system's tools.
source "$(dirname "$0")/common.sh"

cd "$scratch"
cp "$root/ci/install-packages" .
cat >packages.txt <<'END'
[complete]  # a comment
packaged
by-command  awk
by-header   stdio.h

[lacking]
packaged
no-sign
no-command  no-such-command
no-header   no/such/header.h
END

mkdir bin
for tool in awk dirname env grep; do ln -s "$(command -v "$tool")" bin/; done
stand_in() {
    printf '#!/bin/bash\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}
stand_in c++ "PATH=$(printf %q "$PATH") exec c++ \"\$@\""
install() { PATH=$scratch/bin ./install-packages "$@"; }
installs() {
    : >log
    install "$1" 2>/dev/null
    # shellcheck disable=SC2053 # it is a pattern
    [[ $(<log) == $2 ]] || fail "for $1 it ran: $(<log)"
}
unset INSTALL_PACKAGES
readonly lacking="no-sign no-command no-header"

# shellcheck disable=SC2016
stand_in dpkg-query '[[ ${*: -1} == packaged ]] && echo installed'
installs complete ""
expect_failure "no group \[other\]" install other
expect_failure "names: $lacking$" install complete lacking

stand_in apt-get 'echo apt-get "$@" >>log'
stand_in id 'echo 1000'
expect_failure "there is no sudo" install lacking
stand_in sudo 'echo -n "sudo " >>log; "$@"'
installs lacking "sudo apt-get update?sudo apt-get install * $lacking"

stand_in id 'echo 0'
installs lacking "apt-get update?apt-get install * $lacking"
INSTALL_PACKAGES=no expect_failure "names: $lacking$" install lacking

stand_in apt-get 'echo "no such package"; exit 100'
expect_failure "no such package" install lacking

# shellcheck disable=SC2016
stand_in apt-get '[[ $* != *no-command* ]] && echo "${*: -1}" >>log'
: >log
expect_failure "names: no-command$" install lacking
[[ $(<log) == $'update\nno-sign\nno-header' ]] || fail "one missing package kept the others out: $(<log)"
