# Builds the program and the Python wheel for each system, tries both there, and drafts a release of them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {runner: windows-2022, target: x86_64-pc-windows-msvc}
          - {runner: macos-14, target: aarch64-apple-darwin}
          - {runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu}
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Build the program
        run: |
          rustup toolchain install 1.95.0 --profile minimal
          rustup default 1.95.0
          cargo install --locked --path crates/parsheet --root built
      - name: Try the program
        run: |
          built/bin/parsheet init tried --from classic-stepper --excel
          built/bin/parsheet report tried/game.yaml --rounds 1e6 --out tried/sheet
          built/bin/parsheet share tried/game.yaml --out tried/game.html
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: 1.95.0
          manylinux: auto
          args: --release --locked --out wheels
      - name: Try the wheel
        run: |
          python -m pip install wheels/*.whl
          python -c "import parsheet; assert parsheet.load('tried/game.yaml').check().passed"
      - name: Pack both
        run: |
          mkdir packed
          cp LICENSE README.md CHANGELOG.md built/bin
          python -c "import shutil, sys; shutil.make_archive(*sys.argv[1:], 'built/bin')" \
            "packed/parsheet-$TARGET" "$([ "$RUNNER_OS" = Windows ] && echo zip || echo gztar)"
          cp wheels/*.whl packed
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: packed

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: packed
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" packed/* --draft --notes-file CHANGELOG.md
        env:
          GH_TOKEN: ${{ github.token }}
