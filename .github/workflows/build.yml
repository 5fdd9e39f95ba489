name: Build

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
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: sudo python3 packaging/bootstrap.py --system-packages
      - run: .ci/run

  app:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2022, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: sudo python3 packaging/bootstrap.py --system-packages
      - if: runner.os == 'Windows'
        run: choco install nsis --no-progress
      - if: runner.os == 'macOS'
        run: brew install libomp
      - run: python packaging/build.py

      - name: Install the package and try it
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install -y ./dist/*.deb
          python packaging/bootstrap.py python packaging/smoke.py /usr/bin/foldwise
      - name: Run the installer and try it
        shell: pwsh
        if: runner.os == 'Windows'
        run: |
          Start-Process -Wait (Get-Item dist/*-setup.exe).FullName /S
          python packaging/bootstrap.py python packaging/smoke.py "$env:LOCALAPPDATA/Programs/Foldwise/foldwise.exe"
      - name: Open the disk image and try it
        if: runner.os == 'macOS'
        run: |
          hdiutil attach -mountpoint "$RUNNER_TEMP/image" dist/*.dmg
          python packaging/bootstrap.py python packaging/smoke.py "$RUNNER_TEMP/image/Foldwise.app/Contents/MacOS/foldwise"

      - uses: actions/upload-artifact@v4
        with:
          name: foldwise-${{ runner.os }}
          path: dist/foldwise[-_]*
          if-no-files-found: error
          compression-level: 0
