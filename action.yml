name: Tracegraph
description: Fails a pull request that makes a doc false, or that breaks a trace from requirements to code and tests.
inputs:
  since:
    description: The branch, tag or commit to compare with. By default, the base of the pull request or of the push.
  working-directory:
    description: The project's folder, if that is not the top of the workspace.
    default: .
  rules:
    description: The only rules to run, one on each line.
  baseline:
    description: The baseline's file, if it is not tracegraph-baseline.json.
  output:
    description: Further files to write, one on each line. Each is a .sarif, a JUnit .xml or a .md file.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    # -I keeps the files of the pull request off Python's import path.
    - name: Install Tracegraph
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/tracegraph"
        "$RUNNER_TEMP/tracegraph/bin/pip" install --quiet --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH/slim"
    # Values reach the script as variables. An expression inside `run` would be read as shell code.
    - name: Check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SINCE: ${{ inputs.since }}
        RULES: ${{ inputs.rules }}
        BASELINE: ${{ inputs.baseline }}
        OUTPUT: ${{ inputs.output }}
        EARLIER: ${{ github.event.merge_group.base_sha || github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: PATH="$RUNNER_TEMP/tracegraph/bin:$PATH" bash "$GITHUB_ACTION_PATH/scripts/github-action.sh"
