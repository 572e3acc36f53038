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
  # Names from pyproject.toml's optional dependencies.
  extras ? [ ],
  # The build fails if one of these reaches the runtime closure.
  forbidden ? [ ],
  desktop ? { },
}:
let
  entryPoint = program: lib.splitString ":" library.entryPoints.${program};

  install = program: ''
    cat >$out/bin/${program} <<END
    #!${python3Packages.python.interpreter}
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
  nativeBuildInputs = desktop.nativeBuildInputs or [ ];
  buildInputs = desktop.buildInputs or [ ];
  disallowedRequisites = [ xwayland ] ++ forbidden;

  dontUnpack = true;
  installPhase = ''
    runHook preInstall
    mkdir -p $out/bin
    ${lib.concatMapStrings install programs}
    runHook postInstall
  '';

  # One wrapper for each program: every further one is another process to start.
  dontWrapGApps = true;
  preFixup = desktop.preFixup or "";

  # The wrappers hold all that the programs need, and propagation would add each library's headers.
  postFixup = "rm -r $out/nix-support";

  pythonImportsCheck = map (program: lib.head (entryPoint program)) programs;

  passthru = { inherit library; };

  meta = {
    inherit description;
    inherit (library.meta) license platforms;
    mainProgram = lib.head programs;
  };
}
