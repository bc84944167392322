name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
    inputs:
      cells:
        description: Cells of the matrix to run, or nothing for all
        default: ""

permissions:
  contents: read

jobs:
  make:
    name: make ${{ matrix.target }}
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 300
    strategy:
      fail-fast: false
      matrix:
        target: >-
          ${{ fromJSON(github.event_name == 'workflow_dispatch' && '["matrix"]' ||
          '["demo", "test", "lint", "core", "check", "matrix ONLY=r-4.1", "matrix ONLY=r-4.6"]') }}
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git make
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        if: startsWith(matrix.target, 'matrix')
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: make ONLY="$CELLS" ${{ matrix.target }}
        env:
          CELLS: ${{ inputs.cells }}
