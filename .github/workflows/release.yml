# A tag such as v0.1.0 makes a draft release. Nothing is uploaded to a package registry.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin, cross: true }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/release/greenlatch${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Check the tag against the manifest
        working-directory: packaging
        run: test "$GITHUB_REF_NAME" = "$(python -c 'import project; print("v" + project.VERSION, end="")')"
      - name: Install a C compiler for musl
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >> "$GITHUB_ENV"
      - run: rustup update stable && rustup target add "$TARGET"
      - run: cargo build --locked --release -p greenlatch --target "$TARGET"
      - name: Run the main job on an example
        if: ${{ !matrix.cross }}
        run: '"$BINARY" -C examples/rust run'
      - run: python packaging/pack.py "$BINARY"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*

  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Pack the runners' plug-ins
        run: |
          npm pack --pack-destination dist ./reporters/jest ./reporters/vitest
          python3 -m pip wheel --no-deps --wheel-dir dist ./reporters/pytest
      - name: Write the Homebrew formula and the checksums
        working-directory: dist
        run: |
          python3 ../packaging/homebrew.py . "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" > greenlatch.rb
          sha256sum -- * > "$RUNNER_TEMP/SHA256SUMS"
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes --verify-tag dist/* "$RUNNER_TEMP/SHA256SUMS"
