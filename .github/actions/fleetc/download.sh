#!/usr/bin/env bash
# Gets the fleetc that belongs to this action: a release's archive if the action
# was named by a release's tag. For any other ref it asks the next steps to build.
set -euo pipefail

bin=$RUNNER_TEMP/fleetc-bin
mkdir -p "$bin"
echo "$bin" >>"$GITHUB_PATH"
if [[ -x $bin/fleetc ]]; then
  exit # an earlier step of this job got it
fi

case $RUNNER_OS-$RUNNER_ARCH in
  Linux-X64) platform=linux_amd64 ;;
  Linux-ARM64) platform=linux_arm64 ;;
  macOS-X64) platform=darwin_amd64 ;;
  macOS-ARM64) platform=darwin_arm64 ;;
  *) platform= ;;
esac
if [[ -z $platform || ! $ACTION_REF =~ ^v[0-9]+\.[0-9]+\.[0-9]+$ ]]; then
  echo build=true >>"$GITHUB_OUTPUT"
  exit
fi

archive=fleetc_${ACTION_REF}_$platform.tar.gz
cd "$(mktemp -d "$RUNNER_TEMP/fleetc.XXXXXX")"
gh release download "$ACTION_REF" --repo "$ACTION_REPOSITORY" --pattern "$archive" --pattern checksums.txt
grep -F "  $archive" checksums.txt | shasum -a 256 --check
tar -xzf "$archive" -C "$bin" fleetc
