# The wheel, without its programs. Dependencies and version are read from the project's own files.
{
  lib,
  buildPythonPackage,
  hatchling,
  python,
  stdenv,
}:
let
  inherit (lib.importTOML ../pyproject.toml) project;

  # A propagated build tool stays in the closure, and brings the build machine's Python with it.
  keepingItsTools =
    package:
    package.overridePythonAttrs (old: {
      nativeBuildInputs = old.nativeBuildInputs or [ ] ++ old.propagatedNativeBuildInputs or [ ];
      propagatedNativeBuildInputs = [ ];
    });

  substitutes = {
    pywayland = keepingItsTools python.pkgs.pywayland;
    xkbcommon = keepingItsTools python.pkgs.xkbcommon;
    PyGObject = python.pkgs.pygobject3;
    # aiodns is optional and unused here, and would bring the build machine's Python to the board.
    aiohttp = python.pkgs.aiohttp.overridePythonAttrs (old: {
      dependencies = lib.filter (each: each.pname != "aiodns") old.dependencies;
      doCheck = false;
    });
    # A cross build runs no tests, but this one's test script names D-Bus, whose build needs
    # systemd and libX11.
    dbus-fast =
      if stdenv.buildPlatform.canExecute stdenv.hostPlatform then
        python.pkgs.dbus-fast
      else
        python.pkgs.dbus-fast.overridePythonAttrs { checkPhase = ""; };
  };
  packagesFor = map (
    requirement:
    let
      name = lib.head (lib.match "([A-Za-z0-9-]+).*" requirement);
    in
    substitutes.${name} or python.pkgs.${name}
  );
in
buildPythonPackage {
  pname = project.name;
  version = lib.head (
    lib.match ".*__version__ = \"([^\"]+)\".*" (lib.readFile ../src/k230_notifications/__init__.py)
  );
  pyproject = true;
  __structuredAttrs = true;

  src = lib.fileset.toSource {
    root = ../.;
    fileset = lib.fileset.unions [
      ../LICENSE
      ../README.md
      ../pyproject.toml
      ../share
      ../src
    ];
  };

  build-system = [ hatchling ];
  dependencies = packagesFor project.dependencies;
  optional-dependencies = lib.mapAttrs (_: packagesFor) (
    removeAttrs project.optional-dependencies [
      "all"
      "push"
    ]
  );

  postInstall = "rm -r $out/bin";

  passthru.entryPoints = project.scripts;

  meta = {
    inherit (project) description;
    license = lib.licenses.mit;
    platforms = lib.platforms.linux;
  };
}
