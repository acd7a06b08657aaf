name: Moorline check
description: Annotate what a change has made untrue in instruction files, docs and shared notes

inputs:
  base:
    description: Report only what was broken since this revision. Empty reports everything.
    default: ${{ github.event.pull_request.base.sha }}
  paths:
    description: The pages or folders to check, one on each line
    default: .
  all:
    description: Whether to report what is only suspect too
    default: "false"
  sarif:
    description: A file to write the findings to as well, for code scanning
    default: ""

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        echo "hash=$(find Cargo.* crates -type f | sort | git hash-object --stdin-paths | git hash-object --stdin)" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/moorline/bin
        key: moorline-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        rustup toolchain install stable --profile minimal
        cargo +stable install --locked --root "$RUNNER_TEMP/moorline" --path "$GITHUB_ACTION_PATH/crates/moorline"
    - shell: bash
      env:
        BASE: ${{ inputs.base }}
        PATHS: ${{ inputs.paths }}
        ALL: ${{ inputs.all }}
        SARIF: ${{ inputs.sarif }}
      run: PATH="$RUNNER_TEMP/moorline/bin:$PATH" "$GITHUB_ACTION_PATH/scripts/check-in-workflow"
