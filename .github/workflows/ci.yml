name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  everything:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: python run.py setup
      - name: Download the open corpora, which the tests never do themselves
        run: .venv/bin/python -c "from fsaes.data import load; load('ellipse'); load('saf'); load('beetle')"
      - name: Let bubblewrap use namespaces, which Ubuntu restricts
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run

  unit-tests:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: python run.py test -m "not slow"
      - name: Grade under sandbox-exec
        if: ${{ runner.os == 'macOS' && !cancelled() }}
        run: python run.py test tests/teaching/test_confinement.py
