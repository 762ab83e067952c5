name: Test

on:
  push:
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    # Debian, for the Firefox ESR that the image has.
    container:
      image: python:${{ matrix.python }}-bookworm
      options: --init
    strategy:
      fail-fast: false
      matrix:
        include:
          - python: "3.11"
            browsh: release
          - python: "3.13"
            browsh: none
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install Browsh, which switches its half of the suite on
        if: matrix.browsh == 'release'
        run: |
          python docker/install_browsh.py release /opt/browsh
          echo BROWSH_PATH=/opt/browsh/bin/browsh >>"$GITHUB_ENV"
      - run: .ci/run
