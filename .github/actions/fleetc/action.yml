name: fleetc
description: Review a pull request to a fleet, or publish the fleet to a branch.

inputs:
  command:
    description: >-
      review (check, and report the diff), publish (render and push),
      or install (only put fleetc on PATH).
    required: true
  path:
    description: The folder of the sources.
    default: .
  branch:
    description: The output branch. Review fetches it; without it, review compares with the folder that fleetc.yaml names.
    default: ""
  comment:
    description: Whether review keeps one comment with the diff on the pull request, if the token may write.
    default: "true"
  token:
    description: For that comment, and to download fleetc. Git uses the checkout's credentials.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Download fleetc
      id: download
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/download.sh"
      env:
        GH_TOKEN: ${{ inputs.token }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}

    - if: steps.download.outputs.build == 'true'
      uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
      with:
        go-version: "1.26"
        cache: false

    - name: Build fleetc
      if: steps.download.outputs.build == 'true'
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH/../../.." -o "$RUNNER_TEMP/fleetc-bin/" ./cmd/fleetc

    - name: Run fleetc
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/run.sh"
      env:
        GH_TOKEN: ${{ inputs.token }}
        COMMAND: ${{ inputs.command }}
        SOURCES: ${{ inputs.path }}
        BRANCH: ${{ inputs.branch }}
        COMMENT: ${{ inputs.comment }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
