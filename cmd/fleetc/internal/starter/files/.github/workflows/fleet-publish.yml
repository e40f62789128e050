name: Publish the fleet

on:
  push:
    branches: [main]
  # Each run takes rollouts, stages and failovers one step further. Without any, it changes nothing.
  schedule:
    - cron: "*/15 * * * *"
  workflow_dispatch:
    inputs:
      overwrite:
        description: Go on after a revert or a hand edit of the output
        type: boolean

permissions:
  contents: write

# Every workflow that pushes the output must be in this group. A run that waits is
# replaced by the next one, which publishes its changes too.
concurrency:
  group: fleet-publish
  cancel-in-progress: false

jobs:
  publish:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          # The branch's tip, not the event's commit: a repeated run may have taken a newer one's turn.
          ref: main
      - uses: fleetc/fleetc/.github/actions/fleetc@0000000000000000000000000000000000000000 # replace with a commit of fleetc
        with:
          command: publish
          branch: rendered
          overwrite: ${{ inputs.overwrite }}
          # Optional. With a context for each cluster in it, rollouts go by what the clusters show.
          kubeconfig: ${{ secrets.KUBECONFIG }}
