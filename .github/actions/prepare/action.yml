name: Prepare a container
description: Trusts the checkout, and puts GCC 16 and CMake 4.4 first in the PATH.

runs:
  using: composite
  steps:
    - uses: mamba-org/setup-micromamba@v3
      with:
        init-shell: none
        generate-run-shell: false
    - shell: bash
      run: |
        git config --global --add safe.directory "$GITHUB_WORKSPACE"
        ci/toolchain /opt/toolchain
        echo /opt/toolchain/bin >>"$GITHUB_PATH"
