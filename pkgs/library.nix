# The project's Python library, without its commands. part.nix adds those to each package.
{
  lib,
  buildPythonPackage,
  hatchling,
  python,
  stdenv,
}:
let
  inherit (lib.importTOML ../pyproject.toml) project;

  # Stops a package from propagating its build tools. A propagated tool stays in the runtime
  # closure, so a cross build would put the build machine's Python on the device.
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
    # dbus-fast's checkPhase refers to D-Bus, so Nix would build D-Bus, systemd and libX11 for it.
    # A cross build runs no tests, so the phase is emptied there.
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
