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

  # It draws nothing, since these machines may have no OpenGL 3.3.
  smoke:
    runs-on: ${{ matrix.machine }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - { machine: macos-15, bin: .venv/bin }
          - { machine: windows-2025, bin: .venv/Scripts }
    defaults:
      run:
        shell: bash
    env:
      PYTHON: python
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: EXTRAS=train,data,test scripts/run evaluate 2048 --agent ntuple --episodes 10
      - run: scripts/run evaluate black-to-white --agent random --episodes 2
      - run: scripts/run train 2048 --steps 20000 --episodes 10 --no-video
      - run: ${{ matrix.bin }}/python -m pytest --collect-only --quiet
      - run: ${{ matrix.bin }}/python -m pytest -m "not slow" tests/envs/test_merging.py tests/envs/test_words.py
