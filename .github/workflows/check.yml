# What fits a hosted runner. Of the board's packages, only the broker is cross-built here.
name: Check

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: check-${{ github.ref }}
  cancel-in-progress: true

jobs:
  # The linters, the tests and the riscv64 Debian machine, on the distribution that they need.
  debian:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: debian:13
      # To hand riscv64 programs to QEMU, and for the tests that make namespaces.
      options: --privileged --init
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git make zstd
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the upgrade test installs the last release
      - run: git config --system --add safe.directory "$PWD"
      - uses: actions/cache@v4
        with:
          path: /var/cache/k230-notifications/vm/image-*
          key: vm-${{ hashFiles('tests/vm/build-image', 'tests/vm/guest-packages.txt') }}
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: logs-and-screenshots
          path: build

  # Every output is evaluated against the locked nixpkgs, and the native ones are built.
  nix:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: cachix/install-nix-action@v31
        with:
          enable_kvm: true
      - run: nix flake check --all-systems --no-build
      - run: >-
          nix build --keep-going --print-build-logs --no-link
          .#checks.x86_64-linux.{broker,shade,triggers,push,relay,unit-tests,module,vm}
          .#devShells.x86_64-linux.default

  # The board's broker: about forty riscv64 derivations, on the cached cross compiler.
  board:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
      - uses: cachix/install-nix-action@v31
      - run: nix build --print-build-logs .#handheld-notifications
