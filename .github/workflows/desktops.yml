# Tests NSP's wheels on real Windows and macOS, which scripts/test cannot do.
name: Desktops

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheels:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.12" }
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: "21" }
      - uses: actions/setup-dotnet@v4
        with: { dotnet-version: "8.0.x" }
      - run: scripts/wheels
      - uses: actions/upload-artifact@v4
        with: { name: wheels, path: dist/*.whl }

  tests:
    needs: wheels
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: windows-2025, tests: tests/windows tests/contract }
          - { runner: macos-15, tests: tests/contract -k node }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    defaults:
      run: { shell: bash }
    steps:
      # The agents are found by a digest of their sources, which other line endings would change.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.12" }
      - uses: actions/setup-node@v4
        with: { node-version: "22" }
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: "21" }
      - uses: actions/setup-dotnet@v4
        with: { dotnet-version: "8.0.x" }
      - uses: actions/download-artifact@v4
        with: { name: wheels, path: dist }
      - name: Install the wheel in place of the sources
        run: |
          python -m pip download --no-deps --no-index --find-links dist --dest chosen nsp
          grep -oE '(pytest|hypothesis)[a-z-]*==[0-9.]+' pyproject.toml | xargs python -m pip install chosen/*.whl
          rm -r nsp_client nsp_server
      - name: The demo, in the runner's own browser
        run: nsp demo
        env: { NSP_HEADLESS: "1" }
      - run: python -m pytest ${{ matrix.tests }}
