name: Package

on: [push, pull_request]

permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y libgl1 libegl1 libgl1-mesa-dri libegl-mesa0 libglx-mesa0 xvfb xdotool
      - run: python -m pip install -r requirements-dev.txt -r requirements-package.txt -e .
      - run: python setup.py build_apps
      # The Windows and macOS runners have no OpenGL 3.3, so there the tests that draw are skipped.
      - run: python -m pytest tests/standalone.py
      - uses: actions/upload-artifact@v4
        with:
          name: farshore-${{ matrix.os }}
          path: dist/farshore-*
