name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    name: Tests, linters, sanitizers and the report
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      # ci/bare-debian mounts /proc in the system that it makes.
      options: --cap-add SYS_ADMIN --security-opt apparmor=unconfined
    timeout-minutes: 60
    steps:
      - name: Install what the checkout needs
        run: apt-get update && apt-get install --yes ca-certificates git make
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: results/ci-report-*/

  distribution:
    name: make test on ${{ matrix.image }}
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        image: ["debian:13", "ubuntu:24.04"]
    container: ${{ matrix.image }}
    timeout-minutes: 30
    steps:
      - name: Install what the checkout needs
        run: apt-get update && apt-get install --yes ca-certificates git make
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: ci/install-packages peers
      - run: make test

  libraries:
    name: Other versions of the libraries ${{ matrix.versions }}
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        versions: ["", "fmt=11 libhwloc=2.4"]
    container: debian:12
    timeout-minutes: 30
    steps:
      - name: Install what the checkout needs
        run: apt-get update && apt-get install --yes ca-certificates git make
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: ci/newer-libraries ${{ matrix.versions }}

  compare:
    name: Base against head
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: ./
        with:
          artifact: comparison
