# Sourced by the other scripts. Defines the set-up steps, each of which does nothing when it is done already.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv
python=${PYTHON:-python3}
# Debian's packages for OpenGL, with a display or without.
mesa=(libgl1 libegl1 libgl1-mesa-dri libegl-mesa0 libglx-mesa0)

# need_python REQUIREMENTS
# Makes the virtual environment, with those pinned versions and this checkout in it.
need_python() {
  local stamp=$venv/installed-$1 wanted
  # The stamp holds a checksum of all that an installation depends on, including where the checkout lies.
  wanted=$(echo "$root" | cat - "$root/setup.py" "$root/requirements.txt" "$root/$1" | cksum)
  [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ] && [ -x "$venv/bin/python" ] && return
  if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    echo "Farshore needs Python 3.11 or later. Install it, or name it: PYTHON=python3.11 $0" >&2
    exit 1
  fi
  "$python" -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
  echo "Installing Python packages into $venv" >&2
  "$python" -m venv "$venv"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check -r "$root/$1" -e "$root" >&2
  echo "$wanted" >"$stamp"
}

# need_packages PACKAGE...
# Installs these Debian packages if that needs no password, and otherwise says how.
need_packages() {
  command -v dpkg-query >/dev/null || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -eq 0 ] && return
  [ "$(id -u)" -eq 0 ] || as_root=(sudo -n)
  if "${as_root[@]}" true 2>/dev/null; then
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2 || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}" >&2 && return
  fi
  echo "Some system packages are missing. Install them with:" >&2
  echo "  sudo apt-get install ${missing[*]}" >&2
  return 1
}

# need_npm NAME@VERSION...
# Unpacks these packages from npm into the virtual environment, without what they depend on.
need_npm() {
  local package folder archive
  for package in "$@"; do
    folder=$venv/npm/$package
    [ -d "$folder" ] && continue
    command -v npm >/dev/null || need_packages npm || return 1
    echo "Fetching $package" >&2
    mkdir -p "$folder.partial"
    archive=$(cd "$folder.partial" && npm pack --silent "$package") || return 1
    tar -xzf "$folder.partial/$archive" -C "$folder.partial" --strip-components=1 || return 1
    rm "$folder.partial/$archive"
    mv "$folder.partial" "$folder"
  done
}
