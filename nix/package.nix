{
  lib,
  stdenv,
  buildGoModule,
  installShellFiles,
  makeBinaryWrapper,
  gitMinimal,
  version ? "dev",
}:

buildGoModule {
  pname = "mcpd";
  inherit version;
  src = import ./source.nix;
  # make vendor-hash rewrites this line.
  vendorHash = "sha256-gcVIgGZKRqa2hf6t6taPDny8o/ZjOfpHUnYQR3GFWb0=";

  subPackages = [
    "cmd/mcpd"
    "cmd/mcpctl"
    "cmd/accessctl"
  ];
  env.CGO_ENABLED = 0;
  ldflags = [
    "-s"
    "-w"
    "-X mcpd/pkg/cli.version=${version}"
  ];
  # The tests start real servers: they are make test's.
  doCheck = false;

  nativeBuildInputs = [
    installShellFiles
    makeBinaryWrapper
  ];
  postInstall = ''
    for program in mcpd mcpctl accessctl; do
      ${lib.optionalString (stdenv.buildPlatform.canExecute stdenv.hostPlatform) ''
        for shell in bash fish zsh; do
          $out/bin/$program completion $shell >$program.$shell
        done
        installShellCompletion $program.{bash,fish,zsh}
        $out/bin/$program man >$program.1
        installManPage $program.1
      ''}
      wrapProgram $out/bin/$program --suffix PATH : ${lib.makeBinPath [ gitMinimal ]}
    done
  '';

  meta = {
    description = "MCP server that hands work to a local Ollama model";
    license = lib.licenses.asl20;
    platforms = lib.platforms.unix;
    mainProgram = "mcpd";
  };
}
