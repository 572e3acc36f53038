# Sourced by the other scripts: where things live, and how to change user.
checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)

# Root is always "System" to the broker, so root runs tests as nobody, who must be
# able to read the environment. That rules out root's home.
if [ "$(id -u)" = 0 ]; then
  cache=/var/cache/k230-notifications
  as_root=()
  as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
else
  cache=${XDG_CACHE_HOME:-$HOME/.cache}/k230-notifications
  as_root=(sudo)
  as_user=()
fi
workspace=$cache/$(printf %s "$checkout" | sha256sum | cut -c1-12)
venv=$workspace/venv

# The tree that runs: the checkout, or a copy where nobody cannot read the checkout.
tree=$checkout
"${as_user[@]}" test -r "$checkout/pyproject.toml" || tree=$workspace/tree

# Benchmarks compare this tree with the last release. Upgrade tests start from both.
releases=(202c7a6 1a511be)

export K230_CACHE=$cache
export K230_FIRST_RELEASE=$cache/release-${releases[0]} K230_RELEASE=$cache/release-${releases[-1]}
export PATH=$venv/bin:$cache/bin:/usr/bin:/usr/sbin:$PATH

install_packages() {
  local wanted missing=()
  wanted=$(sed 's/#.*//' "$@")
  for package in $wanted; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
      missing+=("$package")
  done
  [ ${#missing[@]} = 0 ] && return
  # apt-get update fails if another run is in it, and cannot be told to wait.
  mkdir -p "$cache"
  flock "$cache" "${as_root[@]}" apt-get update -qq
  flock "$cache" "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes \
    --no-install-recommends -o DPkg::Lock::Timeout=600 "${missing[@]}"
}

# unpack_from_debian_13 PACKAGE PROGRAM LAUNCHER: with its own libraries, so that it runs on
# Debian 12 too. PROGRAM is relative to /usr/bin. Nothing is installed.
unpack_from_debian_13() {
  local root=$cache/debian-13/$1 launcher=$3 mirror libraries
  [ ! -x "$launcher" ] || return 0
  install_packages <(echo debian-archive-keyring mmdebstrap)
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  mkdir -p "$(dirname "$root")" "$(dirname "$launcher")"
  "${as_root[@]}" rm -rf --one-file-system "$root"
  "${as_root[@]}" mmdebstrap --quiet --variant=extract --include="$1" trixie "$root" $mirror

  libraries=$(echo "$root"/usr/lib/*-linux-gnu)
  printf '#!/bin/sh\nexec "%s" --library-path "%s" "%s" "$@"\n' \
    "$(echo "$libraries"/ld-linux-*)" "$libraries" "$root/usr/bin/$2" >"$launcher"
  chmod a+rx "$launcher"
}

# install_from_conda_forge PACKAGE PROGRAM NAME: a static program, as $cache/bin/NAME. Without
# micromamba it does nothing.
install_from_conda_forge() {
  local scratch
  [ ! -x "$cache/bin/$3" ] && command -v micromamba >/dev/null || return 0
  scratch=$(mktemp -d)
  micromamba create --quiet --yes --no-deps --prefix "$scratch/env" --channel conda-forge "$1"
  install -m 755 "$scratch/env/bin/$2" "$cache/bin/$3.new"
  mv "$cache/bin/$3.new" "$cache/bin/$3"
  rm -rf "$scratch"
}
