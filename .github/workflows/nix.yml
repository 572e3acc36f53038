name: Nix

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

# The riscv64 VM check cross-builds a kernel and a whole system, which can outlast a hosted
# runner's six hours. Set the repository variable NIX_RUNNER to the label of a larger machine.
jobs:
  check:
    runs-on: ${{ vars.NIX_RUNNER || 'ubuntu-latest' }}
    steps:
      - uses: actions/checkout@v4
      - uses: cachix/install-nix-action@v31
      - run: nix flake check --keep-going --print-build-logs

  cross-build:
    runs-on: ${{ vars.NIX_RUNNER || 'ubuntu-latest' }}
    steps:
      - uses: actions/checkout@v4
      - uses: cachix/install-nix-action@v31
      - run: nix build .#handheld-notifications --no-link --print-out-paths --print-build-logs
