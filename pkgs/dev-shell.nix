# The shell for `nix develop`: the Python dependencies, and the programs that the tests start.
{
  lib,
  pkgs,
  mkShell,
  python3,
}:
let
  inherit ((import ./. pkgs).broker) library;
  desktop = pkgs.callPackage ./desktop.nix { };

  python = python3.buildEnv.override {
    extraLibs =
      library.dependencies
      ++ lib.concatLists (lib.attrValues library.optional-dependencies)
      ++ (with python3.pkgs; [
        hypothesis
        jeepney
        mypy
        psutil
        pytest
        pytest-timeout
        pytest-xdist
        pywebpush
      ]);
    ignoreCollisions = true; # pywebpush's aiohttp collides with the one that library.nix overrides
  };
in
mkShell {
  env.GI_TYPELIB_PATH = desktop.typelibs;

  packages = with pkgs; [
    python
    (callPackage ./sway.nix { })
    curl
    dbus
    feedbackd
    foot
    gettext
    grim
    libnotify
    ntfy-sh
    postgresql
    pulseaudio
    ruff
    socat
    sound-theme-freedesktop
    umockdev
    wtype
    wvkbd
  ];

  shellHook = "export PYTHONPATH=$PWD/src";
}
