# What the options of the broker, the shade, the triggers and the agent have in common.
{ lib, pkgs, ... }:
let
  toml = pkgs.formats.toml { };

  # A cross build cannot run the device's programs, so it checks with the build machine's.
  runnable =
    part: package:
    if pkgs.stdenv.buildPlatform.canExecute pkgs.stdenv.hostPlatform then
      package
    else
      (import ../../pkgs pkgs.pkgsBuildBuild).${part};
in
{
  inherit runnable;

  packageOption =
    part:
    lib.mkOption {
      type = lib.types.package;
      default = (import ../../pkgs pkgs).${part};
      defaultText = lib.literalMD "the flake's `${part}` package, built from this system's `pkgs`";
      description = "The package to run.";
    };

  settingsOption =
    file: example:
    lib.mkOption {
      inherit (toml) type;
      inherit example;
      default = { };
      description = "The content of {file}`${file}`. A mistake in it fails the build.";
    };

  # The settings as a file that the program's own parser has accepted.
  checkedSettings =
    {
      part,
      program,
      package,
      option,
      settings,
      # Other files of the configuration folder that the check should read, by name.
      beside ? { },
    }:
    pkgs.runCommandLocal "${part}.toml" { nativeBuildInputs = [ (runnable part package) ]; } ''
      cp ${toml.generate "${part}.toml" settings} $out
      export CONFIGURATION_DIRECTORY=${pkgs.pkgsBuildBuild.linkFarm "configuration" beside}
      ${program} check-config --config $out || {
        echo "Change services.handheld-notifications.${option}." >&2
        exit 1
      }
    '';
}
