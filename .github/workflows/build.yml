# Tests each system, and makes its release archive. A tag such as v0.2.0 also drafts a release with all three.
name: Build

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"
  # Its files would only fill the runner's disk.
  CARGO_INCREMENTAL: "0"

jobs:
  test-linux:
    runs-on: ubuntu-latest
    # tests/run installs Debian's packages.
    container: rust:1.95-bookworm
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install --component clippy,rustfmt --target wasm32-unknown-unknown "$RUSTUP_TOOLCHAIN"
      - run: tests/run

  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, ffmpeg: choco install ffmpeg --no-progress }
          - { os: macos-latest, ffmpeg: brew install ffmpeg }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install --component clippy "$RUSTUP_TOOLCHAIN"
      - run: ${{ matrix.ffmpeg }}
      - run: cargo clippy --locked --workspace --all-targets -- -D warnings
      - run: cargo test --locked --workspace --lib --bins
      - run: cargo build --locked --workspace --examples
      # The rest need Linux's signals, servers, browser or screen.
      - run: >-
          cargo test --locked --workspace --test it --
          court:: deep:: downloads:: forks:: format_1:: library:: rulers:: server_dialects::
        env:
          RAYON_NUM_THREADS: "1"

  archive:
    if: github.event_name == 'workflow_dispatch' || github.ref_type == 'tag'
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu, since the program needs a C library as new as its builder's.
        os: [windows-latest, macos-latest, ubuntu-22.04]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install --target wasm32-unknown-unknown "$RUSTUP_TOOLCHAIN"
      - run: cargo xtask dist
      - name: Run the program from an empty folder
        run: |
          program=$(echo "$PWD"/target/dist/*/)gilded-void
          cd "$(mktemp -d)"
          "$program" run --world world.db --backend embedded --model HuggingFaceTB/SmolLM2-135M-Instruct --until 2
          "$program" verify --world world.db
          "$program" export --world world.db --format site --out site
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: |
            target/dist/*.zip
            target/dist/*.tar.gz
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [test-linux, test, archive]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: archives
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes archives/*
        env:
          GH_TOKEN: ${{ github.token }}
