# The packages, built from any nixpkgs. They share one Python library, and each brings only its
# own programs and what those import.
pkgs:
let
  library = pkgs.python3Packages.callPackage ./library.nix { };
  mkPart = pkgs.callPackage ./part.nix { inherit library; };
  desktop = pkgs.callPackage ./desktop.nix { };
in
{
  broker = mkPart {
    pname = "k230-notifications";
    description = "Notification broker and its command line";
    programs = [ "k230-notifications" ];
    forbidden = [
      pkgs.libx11
      pkgs.gtk3
      pkgs.sway-unwrapped
    ]
    ++ library.optional-dependencies.push;
  };

  shade = mkPart {
    pname = "k230-shade";
    description = "Touch banner and notification shade for Wayland";
    programs = [ "k230-shade" ];
    extras = [ "shade" ];
    inherit desktop;
  };

  triggers = mkPart {
    pname = "k230-triggers";
    description = "Device alerts and reminders";
    programs = [ "k230-triggers" ];
    extras = [ "triggers" ];
  };

  push = mkPart {
    pname = "k230-push";
    description = "End-to-end encrypted push: the device's agent and the relay";
    programs = [
      "k230-push-agent"
      "k230-push-relay"
    ];
    extras = [ "push" ];
    forbidden = [ pkgs.python3Packages.asyncpg ];
  };

  relay = mkPart {
    pname = "k230-push-relay";
    description = "The push relay for a server, with PostgreSQL's driver";
    programs = [ "k230-push-relay" ];
    extras = [
      "push"
      "postgresql"
    ];
  };

  # For use without the module: a broker trusts the triggers and the agent in its own bin/.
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
      "push"
    ];
    inherit desktop;
  };
}
