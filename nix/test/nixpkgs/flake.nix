# Stands in for nixpkgs in make test, with the host's own Go. The test adds host.json.
{
  outputs = _: rec {
    lib = import ./lib.nix;
    legacyPackages = lib.genAttrs [ "x86_64-linux" "aarch64-linux" "x86_64-darwin" "aarch64-darwin" ] (
      import ./packages.nix
    );
  };
}
