# Nothing built for the build machine reaches the board. Names cannot tell, since fonts and icons
# are taken from there on purpose, so this reads the files.
{
  closureInfo,
  python3,
  runCommand,
  package,
}:
runCommand "cross-closure" { nativeBuildInputs = [ python3 ]; } ''
  python3 ${./foreign_code.py} ${package.library.pythonModule.interpreter} \
    <${closureInfo { rootPaths = [ package ]; }}/store-paths
  touch $out
''
