# The project's packages, built from the given nixpkgs. All share one Python library. Each package
# adds its own commands, and the dependencies that those commands import.
pkgs:
let
  inherit (pkgs) lib;
  library = pkgs.python3Packages.callPackage ./library.nix { };
  mkPart = pkgs.callPackage ./part.nix { inherit library; };
  desktop = pkgs.callPackage ./desktop.nix { };
  inherit (library.optional-dependencies) agent relay;
  gtk = [
    pkgs.gtk3
    pkgs.gtk4
  ];
in
{
  broker = mkPart {
    pname = "k230-notifications";
    description = "Notification broker and its command line";
    programs = [ "k230-notifications" ];
    forbidden = [
      pkgs.libx11
      pkgs.sway-unwrapped
    ]
    ++ gtk
    ++ agent
    ++ relay;
  };

  shade = mkPart {
    pname = "k230-shade";
    description = "Touch banner and notification shade for Wayland";
    programs = [ "k230-shade" ];
    extras = [ "shade" ];
    wrappers.k230-shade = desktop.wrapperArguments;
    forbidden = gtk;
  };

  triggers = mkPart {
    pname = "k230-triggers";
    description = "Device alerts and reminders";
    programs = [ "k230-triggers" ];
    extras = [ "triggers" ];
  };

  push = mkPart {
    pname = "k230-push-agent";
    description = "The device's side of end-to-end encrypted push";
    programs = [ "k230-push-agent" ];
    extras = [ "agent" ];
    forbidden = lib.subtractLists agent relay;
  };

  relay = mkPart {
    pname = "k230-push-relay";
    description = "The push relay for a server, with PostgreSQL's driver";
    programs = [ "k230-push-relay" ];
    extras = [
      "relay"
      "postgresql"
    ];
  };

  # Every program in one package, for use without the Nix modules. The broker trusts the
  # k230-triggers and k230-push-agent in its own bin/, so those two need no entry in trusted.json.
  all = mkPart {
    pname = "k230-notifications-all";
    description = "Notification broker, shade, triggers and push";
    programs = [
      "k230-notifications"
      "k230-shade"
      "k230-triggers"
      "k230-push-agent"
      "k230-push-relay"
    ];
    extras = [
      "shade"
      "triggers"
      "agent"
      "relay"
    ];
    wrappers.k230-shade = desktop.wrapperArguments;
    forbidden = gtk;
  };
}
