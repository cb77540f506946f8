# Builds a binary and a wheel for each platform when a version is tagged, and attaches them to a draft release.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  binary:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The container has an older glibc than the runner, so that the binary runs on more systems.
          - { runner: ubuntu-24.04, container: "ubuntu:22.04", platform: linux-x86_64, required: true }
          - { runner: ubuntu-24.04-arm, container: "ubuntu:22.04", platform: linux-aarch64, required: false }
          - { runner: macos-15, platform: macos-aarch64, required: false }
          - { runner: windows-2025, platform: windows-x86_64, required: false }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    # A platform that is not tested elsewhere is released only if its demo runs here.
    continue-on-error: ${{ !matrix.required }}
    defaults:
      run:
        shell: bash
    steps:
      - if: ${{ matrix.container }}
        run: |
          apt-get update
          DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends build-essential ca-certificates curl git maven
          curl --proto '=https' --silent --show-error --fail https://sh.rustup.rs | sh -s -- -y --profile minimal
          echo "$HOME/.cargo/bin" >> "$GITHUB_PATH"
      - uses: actions/checkout@v7
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
      - uses: astral-sh/setup-uv@v7
      - run: .ci/package "testsmith-$GITHUB_REF_NAME-$PLATFORM"
        env:
          PLATFORM: ${{ matrix.platform }}
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: |
            target/dist/*.tar.gz
            target/dist/*.whl
  publish:
    needs: binary
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: |
          sha256sum -- *.tar.gz *.whl > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes -- *.tar.gz *.whl SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
