# What `nix flake check` builds.
{ self, pkgs }:
let
  inherit (pkgs) lib;
  packages = self.packages.${pkgs.stdenv.hostPlatform.system};
in
{
  inherit (packages)
    broker
    shade
    triggers
    push
    relay
    ;

  unit-tests = pkgs.callPackage ./unit-tests.nix { inherit (packages) broker; };

  module = pkgs.callPackage ./module-check.nix { inherit self; };

  cross-closure = pkgs.callPackage ./cross-closure.nix {
    package = packages.handheld-notifications-all;
  };

  vm = pkgs.testers.runNixOSTest ./vm.nix;
}
// lib.optionalAttrs pkgs.stdenv.hostPlatform.isx86_64 {
  # The test driver and QEMU are the build machine's; only the guest is cross-built.
  vm-riscv64 = pkgs.testers.runNixOSTest {
    imports = [ ./vm.nix ];
    node.pkgs = lib.mkForce pkgs.pkgsCross.riscv64;
    qemu.package = pkgs.qemu;
    requiredFeatures.kvm = false;
  };
}
