name: tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  tests:
    runs-on: ${{ matrix.machine }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - { machine: ubuntu-24.04-arm, python: "3.11", mode: "" }
          - { machine: ubuntu-24.04-arm, python: "3.13", mode: "" }
          - { machine: ubuntu-24.04, python: "3.14", mode: "" }
          - { machine: ubuntu-24.04, python: "3.11", mode: --lowest }
          - { machine: ubuntu-24.04, python: "3.12", mode: --slow }
    env:
      # The CPU-only torch. The CUDA one, in the several environments of the slow tests, would fill the disk.
      PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: tests/run ${{ matrix.mode }}
