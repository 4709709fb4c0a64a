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
    container: debian:12
    timeout-minutes: 45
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

  compare:
    name: Base against head
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          # The first parent is the base: of a pull request's merge commit, or of a pushed commit.
          fetch-depth: 2
          persist-credentials: false
      - run: ci/compare HEAD^
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: comparison
          path: results/ci-compare-*/
