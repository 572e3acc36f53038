# Runs some tests that need no compositor, bus or network against the broker that Nix built.
{
  lib,
  python3,
  runCommand,
  socat,
  broker,
}:
let
  source = lib.fileset.toSource {
    root = ../..;
    fileset = lib.fileset.unions [
      ../../pyproject.toml
      ../../tests
      ../../tools
    ];
  };
  python = python3.withPackages (available: [
    broker.library
    available.hypothesis
    available.jeepney
    available.pytest
    available.pytest-timeout
  ]);
in
runCommand "unit-tests"
  {
    nativeBuildInputs = [
      broker
      python
      socat
    ];
  }
  ''
    cp -r --no-preserve=mode ${source} source && cd source
    pytest \
      tests/wire \
      tests/base/test_files.py \
      tests/base/test_times.py \
      tests/broker/model \
      tests/broker/test_connections.py \
      tests/broker/test_events.py
    touch $out
  ''
