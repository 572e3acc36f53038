{
  description = "Notifications for small Linux devices";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-26.05";

  outputs =
    { self, nixpkgs }:
    let
      inherit (nixpkgs) lib;

      forSystems = systems: f: lib.genAttrs systems (system: f nixpkgs.legacyPackages.${system});
      workstations = [
        "x86_64-linux"
        "aarch64-linux"
      ];
      allSystems = workstations ++ [ "riscv64-linux" ];

      forBoard = pkgs: if pkgs.stdenv.hostPlatform.isRiscV64 then pkgs else pkgs.pkgsCross.riscv64;
      withLongNames = lib.mapAttrs' (
        part: lib.nameValuePair ("handheld-notifications" + lib.optionalString (part != "broker") "-${part}")
      );
    in
    {
      # `broker`, `shade` and the other short names are native builds. The names that start with
      # `handheld-notifications` are built for the riscv64 board.
      packages = forSystems allSystems (
        pkgs:
        let
          native = import ./pkgs pkgs;
        in
        native // { default = native.broker; } // withLongNames (import ./pkgs (forBoard pkgs))
      );

      overlays.default = final: _: withLongNames (import ./pkgs final);

      nixosModules = {
        default = ./modules/handheld;
        relay = ./modules/relay.nix;
        k230 = ./board/k230.nix;
        qemu = ./board/qemu.nix;
      };

      homeManagerModules.default = ./modules/home.nix;

      nixosConfigurations.k230 = lib.nixosSystem { modules = [ ./board/example.nix ]; };

      checks = forSystems workstations (pkgs: import ./tests/nix/checks.nix { inherit self pkgs; });

      devShells = forSystems workstations (pkgs: {
        default = pkgs.callPackage ./pkgs/dev-shell.nix { };
      });

      formatter = forSystems workstations (
        pkgs: pkgs.nixfmt-tree.override { nixfmtPackage = pkgs.nixfmt-rs or pkgs.nixfmt; }
      );
    };
}
