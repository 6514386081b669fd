name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup update stable --no-self-update
      # For the other versions of tmux.
      - uses: mamba-org/setup-micromamba@v2
        if: runner.os == 'Linux'
      - name: Prepare Ubuntu
        if: runner.os == 'Linux'
        run: |
          # Codex's sandbox needs user namespaces.
          sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
          # apt has no actionlint.
          go install github.com/rhysd/actionlint/cmd/actionlint@latest
          echo "$(go env GOPATH)/bin" >>"$GITHUB_PATH"
      - run: .ci/run

  archive:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup update stable --no-self-update
      - run: cargo xtask dist
      - uses: actions/upload-artifact@v4
        with:
          name: rig-${{ runner.os }}-${{ runner.arch }}
          path: target/dist/*.tar.gz*
          if-no-files-found: error
