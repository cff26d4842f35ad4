{
  description = "Lets Claude use a local model, files, repositories, databases and posts";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-26.05";

  outputs =
    { self, nixpkgs }:
    let
      inherit (nixpkgs) lib;
      forEachSystem =
        make:
        lib.genAttrs [ "x86_64-linux" "aarch64-linux" "x86_64-darwin" "aarch64-darwin" ] (
          system: make nixpkgs.legacyPackages.${system}
        );
      toolkit = pkgs: pkgs.callPackage ./nix/package.nix { version = self.shortRev or "dev"; };
      # One build holds all three programs.
      forEachProgram =
        make: lib.genAttrs [ "mcpd" "mcpctl" "accessctl" ] make // { default = make "mcpctl"; };
    in
    {
      packages = forEachSystem (
        pkgs:
        let
          package = toolkit pkgs;
        in
        forEachProgram (mainProgram: package // { meta = package.meta // { inherit mainProgram; }; })
      );
      apps = forEachSystem (
        pkgs:
        forEachProgram (name: {
          type = "app";
          program = "${toolkit pkgs}/bin/${name}";
        })
      );
      checks = forEachSystem (pkgs: {
        programs = pkgs.callPackage ./nix/check.nix { mcpd = toolkit pkgs; };
      });
      devShells = forEachSystem (pkgs: {
        default = import ./nix/shell.nix pkgs;
      });
      overlays.default = final: prev: { mcpd = toolkit final; };
      nixosModules.default = import ./nix/module.nix;
    };
}
