# The tests that need no compositor, bus or network, against the built packages.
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
    pytest tests/{wire,base/test_{files,times}.py} \
      tests/broker/{model,test_events.py,test_connections.py,test_journal.py}
    touch $out
  ''
