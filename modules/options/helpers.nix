# Functions that declare a program's `package` and `settings` options, and check its settings.
{ lib, pkgs, ... }:
let
  toml = pkgs.formats.toml { };

  # A package that can check configuration files during the build. A cross build cannot run the
  # device's `package`, so it gets the same program built for the build machine.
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
      description = "The content of {file}`${file}`. A mistake in the settings fails the build.";
    };

  # Writes `settings` as TOML, and fails the build if `program check-config` rejects the file.
  checkedSettings =
    {
      part,
      program,
      package,
      option,
      settings,
      # Other configuration files that `check-config` should read, keyed by file name.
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
