# Checks that a cross-built package's closure holds no machine code for the build machine. The check
# reads ELF headers rather than package names, because fonts and icons come from the build
# machine's packages on purpose.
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
