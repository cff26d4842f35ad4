system:
let
  lib = import ./lib.nix;
  host = builtins.fromJSON (builtins.readFile ./host.json);

  runCommand =
    name: attributes: script:
    derivation (
      host.env
      // attributes
      // {
        inherit name system;
        builder = host.bash;
        args = [
          "-euc"
          # Nix kills a builder that closes its output, as the last command would in the place of bash.
          "export HOME=$TMPDIR\n${script}\nexit 0"
        ];
      }
    );

  hooks = ''
    installManPage() { install -D "$1" "$out/share/man/man1/$1"; }
    installShellCompletion() { for file; do install -D "$file" "$out/share/''${file##*.}/$file"; done; }
    wrapProgram() {
      local wrapped=''${1%/*}/.''${1##*/}-wrapped
      mv "$1" "$wrapped"
      printf '#!%s\n%s=$%s%s%s exec %s "$@"\n' ${host.bash} "$3" "$3" "$4" "$5" "$wrapped" >"$1"
      chmod +x "$1"
    }
  '';

  buildGoModule =
    package:
    let
      unpack = "cp -r ${package.src} source; chmod -R u+w source; cd source";
      # As in nixpkgs, the build fails unless this has the stated hash.
      vendor = runCommand "${package.pname}-go-modules" {
        outputHashMode = "recursive";
        outputHash = package.vendorHash;
      } "${unpack}; go mod vendor -o $out";
    in
    runCommand "${package.pname}-${package.version}" package.env ''
      ${unpack}
      cp -r --no-preserve=mode ${vendor} vendor
      GOPROXY=off go build -mod=vendor -trimpath -ldflags '${toString package.ldflags}' -o $out/bin/ \
        ${toString (map (name: "./${name}") package.subPackages)}
      ${hooks}
      ${package.postInstall}
    ''
    // {
      inherit (package) meta version;
    };

  pkgs = {
    inherit lib runCommand buildGoModule;
    callPackage = file: overrides: import file (builtins.intersectAttrs (builtins.functionArgs (import file)) pkgs // overrides);
    mkShell = _: runCommand "shell" { } "touch $out";
    gitMinimal = runCommand "git" { } "mkdir -p $out/bin; ln -s ${host.git} $out/bin/git";
    installShellFiles = null;
    makeBinaryWrapper = null;
    stdenv = {
      buildPlatform.canExecute = _: true;
      hostPlatform = { };
    };
  };
in
pkgs
