# The board's packages and a whole riscv64 NixOS: some 500 derivations that nixpkgs's own cache
# lacks. Each goes to Cachix as soon as it is built, so a run that meets a hosted runner's six
# hours leaves the next one less to do.
#
# It runs nightly once the repository has the variable CACHIX_CACHE and the secret
# CACHIX_AUTH_TOKEN. Started by hand, it also runs without them. NIX_RUNNER may name a larger machine.
name: Cross-build

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: cross-build

jobs:
  build:
    if: vars.CACHIX_CACHE != '' || github.event_name == 'workflow_dispatch'
    runs-on: ${{ vars.NIX_RUNNER || 'ubuntu-latest' }}
    strategy:
      fail-fast: false
      max-parallel: 1 # the system needs the packages too
      matrix:
        check: [cross-closure, vm-riscv64]
    steps:
      - uses: actions/checkout@v4
      - uses: cachix/install-nix-action@v31
      - uses: cachix/cachix-action@v16
        if: vars.CACHIX_CACHE != ''
        with:
          name: ${{ vars.CACHIX_CACHE }}
          authToken: ${{ secrets.CACHIX_AUTH_TOKEN }}
      - run: nix build --keep-going --print-build-logs --no-link .#checks.x86_64-linux.${{ matrix.check }}
