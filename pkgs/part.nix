# Makes a package of some of the library's programs, with their manuals and completions.
{
  lib,
  python3Packages,
  xwayland,
  library,
}:
{
  pname,
  description,
  programs,
  # The groups of pyproject.toml's optional-dependencies that the programs need.
  extras ? [ ],
  # Packages that must stay out of the runtime closure. The build fails if one gets in.
  forbidden ? [ ],
  # wrapProgram's arguments, by the name of each program that needs a wrapper.
  wrappers ? { },
}:
let
  entryPoint = program: lib.splitString ":" library.entryPoints.${program};

  wrap = program: arguments: ''
    wrapProgram $out/bin/${program} ${lib.escapeShellArgs arguments}
  '';

  install = program: ''
    cat >$out/bin/${program} <<END
    #!${python3Packages.python.interpreter} -s
    import sys
    from ${lib.head (entryPoint program)} import ${lib.last (entryPoint program)} as main
    sys.exit(main())
    END
    chmod +x $out/bin/${program}
    (cd ${library} && find share -type f -name '*${program}*' -exec install -Dm644 {} $out/{} \;)
    for file in $(cd ${library} && grep -l '^Exec=/usr/bin/env ${program} ' share/dbus-1/services/*); do
      install -Dm644 ${library}/$file $out/$file
      substituteInPlace $out/$file --replace-fail "/usr/bin/env " "$out/bin/"
    done
  '';
in
python3Packages.buildPythonApplication {
  inherit pname;
  inherit (library) version;
  pyproject = false;
  __structuredAttrs = true;

  dependencies = [ library ] ++ lib.concatMap (extra: library.optional-dependencies.${extra}) extras;
  disallowedRequisites = [ xwayland ] ++ forbidden;

  dontUnpack = true;
  installPhase = ''
    runHook preInstall
    mkdir -p $out/bin
    ${lib.concatMapStrings install programs}
    runHook postInstall
  '';

  # nixpkgs' Python wrapper would put Python and each library's tools first on PATH. Commands that
  # the owner configures would inherit that PATH, and a cross build would keep the build machine's
  # tools in the closure. So postFixup writes the libraries' paths into each script instead, and
  # removes nix-support so that the package propagates no dependencies.
  dontWrapPythonPrograms = true;
  postFixup = ''
    buildPythonPath "$out"
    for program in $out/bin/*; do
      patchPythonScript "$program"
    done
    ${lib.concatStrings (lib.mapAttrsToList wrap wrappers)}
    rm -r $out/nix-support
  '';

  pythonImportsCheck = map (program: lib.head (entryPoint program)) programs;

  passthru = { inherit library; };

  meta = {
    inherit description;
    inherit (library.meta) license platforms;
    mainProgram = lib.head programs;
  };
}
