# The `trusted` option. Each entry, called a pin, identifies a program that the broker trusts, and
# gives the name and icon for that program's notifications.
{
  config,
  lib,
  pkgs,
  ...
}@arguments:
let
  inherit (lib) mkOption types;
  cfg = config.services.handheld-notifications;
  helpers = import ./helpers.nix arguments;

  # A package stands for its main program. A path must be in the Nix store, because the build reads
  # the file to find the real program behind any wrapper script.
  program = types.nullOr (
    types.coercedTo (types.addCheck types.package lib.isDerivation) (
      package: if package ? meta.mainProgram then lib.getExe package else "${package}"
    ) types.pathInStore
  );

  pinOptions = id: {
    name = mkOption {
      type = types.nonEmptyStr;
      default = id;
      description = "The name shown on this sender's notifications.";
    };
    icon = mkOption {
      type = types.nullOr types.nonEmptyStr;
      default = null;
      description = "An icon's name in the theme.";
    };
    executable = mkOption {
      type = program;
      default = null;
      description = "A native program, wrapped or not: its package, or its path in the store.";
    };
    script = mkOption {
      type = program;
      default = null;
      description = "A script that itself connects to the broker or the bus: its package, or its path in the store.";
    };
    interpreter = mkOption {
      type = program;
      default = null;
      example = lib.literalExpression "pkgs.python3";
      description = "The program that runs `script`. Set it if the script starts with `#!/usr/bin/env` or is run as `python3 SCRIPT`.";
    };
    unit = mkOption {
      type = types.nullOr (types.strMatching ".+\\.service");
      default = null;
      description = "A system unit. The broker trusts every process in the unit.";
    };
  };

  trustFile =
    pkgs.runCommandLocal "trusted.json"
      {
        __structuredAttrs = true;
        pins = builtins.toJSON cfg.trusted;
        nativeBuildInputs = [
          pkgs.pkgsBuildBuild.python3
          (helpers.runnable "broker" cfg.package)
        ];
      }
      ''
        python3 ${./make_pins.py} <<<"$pins" >$out
        k230-notifications check-config --trusted $out --strict || {
          echo "Change services.handheld-notifications.trusted." >&2
          exit 1
        }
      '';

  assertionsFor =
    id: pin:
    let
      option = "services.handheld-notifications.trusted.${id}";
      ways = lib.count (way: way != null) [
        pin.executable
        pin.script
        pin.unit
      ];
    in
    [
      {
        assertion = ways == 1;
        message = "${option} needs exactly one of executable, script and unit.";
      }
      {
        assertion = pin.interpreter != null -> pin.script != null;
        message = "${option}.interpreter needs a script.";
      }
    ];
in
{
  options.services.handheld-notifications.trusted = mkOption {
    type = types.attrsOf (types.submodule ({ name, ... }: { options = pinOptions name; }));
    default = { };
    example = lib.literalExpression ''{ music = { name = "Music"; executable = pkgs.mpv; }; }'';
    description = "Trusted senders, by id. An entry that could match no process fails the build.";
  };

  config = lib.mkIf cfg.enable {
    assertions = lib.concatLists (lib.mapAttrsToList assertionsFor cfg.trusted);
    services.handheld-notifications.programs.k230-notifications.files."trusted.json" = trustFile;
  };
}
