name: forkwise
description: Fails a change that makes your code slower, or reports how it runs on each scheduler.

inputs:
  mode:
    description: compare gates the change against its base; report measures the checkout as it is.
    default: compare
  args:
    description: >-
      Flags for forkwise, such as --workload bench/blur.c. Quotes group words, and nothing is expanded.
    default: ""
  base:
    description: The ref to compare with. By default, the target of a pull request or the commit before a push.
    default: ""
  artifact:
    description: The name under which the run is uploaded.
    default: forkwise

outputs:
  folder:
    description: The folder that holds the run.
    value: ${{ steps.install.outputs.folder }}

runs:
  using: composite
  steps:
    - id: micromamba
      shell: bash
      run: echo "path=$(command -v micromamba)" >>"$GITHUB_OUTPUT"
    - uses: mamba-org/setup-micromamba@v3
      if: ${{ !steps.micromamba.outputs.path }}
      with:
        init-shell: none
        generate-run-shell: false
    - id: install
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action" install'
    - shell: bash
      env:
        MODE: ${{ inputs.mode }}
        ARGS: ${{ inputs.args }}
        BASE: ${{ inputs.base }}
        OUT: ${{ steps.install.outputs.folder }}
        PUSHED_ONTO: ${{ github.event_name == 'push' && github.event.before || '' }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
      run: '"$GITHUB_ACTION_PATH/ci/action" measure'
    - uses: actions/upload-artifact@v7
      if: ${{ !cancelled() && steps.install.outcome == 'success' }}
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.install.outputs.folder }}
        if-no-files-found: ignore
