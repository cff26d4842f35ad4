{ runCommand, mcpd }:

runCommand "mcpd-check" { } ''
  export HOME=$PWD/home FILE_ROOTS=$PWD/root
  mkdir $HOME $FILE_ROOTS
  echo hello >$FILE_ROOTS/a.txt
  for program in mcpd mcpctl accessctl; do
    test "$(${mcpd}/bin/$program --version)" = "$program version ${mcpd.version}"
  done
  ${mcpd}/bin/mcpd check
  test "$(${mcpd}/bin/mcpctl call read_file '{"path":"a.txt"}')" = hello
  touch $out
''
