# The libraries, and the programs that the tests start.
{
  lib,
  pkgs,
  mkShell,
  python3,
}:
let
  inherit ((import ./. pkgs).broker) library;
  desktop = pkgs.callPackage ./desktop.nix { };

  python = python3.withPackages (
    available:
    library.dependencies
    ++ lib.concatLists (lib.attrValues library.optional-dependencies)
    ++ (with available; [
      hypothesis
      jeepney
      mypy
      pytest
      pytest-timeout
      pywebpush
      types-psutil
      xlib
    ])
  );
in
mkShell {
  inherit (desktop) nativeBuildInputs buildInputs;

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
    pulseaudio
    ruff
    socat
    umockdev
    wtype
    wvkbd
  ];

  shellHook = "export PYTHONPATH=$PWD/src";
}
