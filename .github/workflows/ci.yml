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
        run: apt-get update && apt-get install --yes bzip2 ca-certificates git make
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/prepare
      - uses: actions/setup-node@v7
        with:
          node-version-file: harness/tests/page/package.json
      - run: .ci/run
      - uses: actions/upload-artifact@v7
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
        run: apt-get update && apt-get install --yes bzip2 ca-certificates git make
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/prepare
      - run: ci/install-packages peers
      - run: make test

  compare:
    name: Base against head
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: ./
        with:
          artifact: comparison
