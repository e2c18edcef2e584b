# shellcheck shell=bash
# Installs what building Troupe from its sources needs. `./dev` sources this file.

# Who needs it | the command that succeeds if it is there | apt | dnf | pacman | Homebrew
system_packages() {
  cat <<'END'
app|has git|git|git|git|git
app|has curl|curl ca-certificates|curl|curl|
app|has c++ && has make|build-essential|gcc gcc-c++ make|base-devel|
app|has pkg-config|pkg-config|pkgconf-pkg-config|pkgconf|
app|pkg-config --exists webkit2gtk-4.1|libwebkit2gtk-4.1-dev|webkit2gtk4.1-devel|webkit2gtk-4.1|
app|has bwrap|bubblewrap|bubblewrap|bubblewrap|
app|has socat|socat|socat|socat|
app|has xdg-open|xdg-utils|xdg-utils|xdg-utils|
app|has node|nodejs|nodejs|nodejs|node
app|has npm|npm|npm|npm|node
browser|has chromium|chromium|chromium|chromium|chromium
test|has Xvfb|xvfb|xorg-x11-server-Xvfb|xorg-server-xvfb|
test|has gnome-keyring-daemon|gnome-keyring|gnome-keyring|gnome-keyring|
test|has dbus-daemon|dbus-daemon|dbus-daemon|dbus|
test|has gdbus|libglib2.0-bin|glib2|glib2|
test|has WebKitWebDriver|webkit2gtk-driver|/usr/bin/WebKitWebDriver|webkitgtk-6.0|
test|has ps|procps|procps-ng|procps-ng|
test|[ -n "$(fc-list :lang=zh)" ]|fontconfig fonts-noto-cjk|google-noto-sans-cjk-fonts|noto-fonts-cjk|
bench|has chromedriver|chromium-driver|chromedriver|chromium|chromedriver
END
}

# Takes the groups of system packages that are wanted.
prepare() {
  if [ "$(uname)" = Darwin ] && ! xcode-select --print-path >/dev/null 2>&1; then
    fail "Apple's compiler is missing. Run \`xcode-select --install\`, and then this command again."
  fi
  install_system_packages "$@"
  install_rust
  install_node
}

install_system_packages() {
  local manager group probe apt dnf pacman brew packages missing=""
  manager=$(package_manager)

  while IFS='|' read -r group probe apt dnf pacman brew; do
    case " $* " in *" $group "*) ;; *) continue ;; esac
    if eval "$probe" >/dev/null 2>&1; then continue; fi
    case $manager in
      dnf) packages=$dnf ;;
      pacman) packages=$pacman ;;
      brew) packages=$brew ;;
      *) packages=$apt ;;
    esac
    missing="$missing${packages:+ $packages}"
  done < <(system_packages)
  [ -n "$missing" ] || return 0

  has "$manager" || fail "Found none of apt, dnf, pacman and Homebrew. Install the equivalents of:$missing"
  announce "Installing with $manager:$missing"
  # shellcheck disable=SC2086 # One word for each package.
  case $manager in
    apt-get)
      # One unreachable third-party source fails the update, and is no reason to give up.
      as_root apt-get update || announce "Some package lists are out of date. Trying with those."
      as_root env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $missing
      ;;
    dnf) as_root dnf install --assumeyes $missing ;;
    pacman) as_root pacman --sync --needed --noconfirm $missing ;;
    brew) brew install $missing ;;
  esac
}

package_manager() {
  local manager
  if [ "$(uname)" = Darwin ]; then echo brew && return; fi
  for manager in apt-get dnf pacman; do
    if has "$manager"; then echo "$manager" && return; fi
  done
}

as_root() {
  if [ "$(id -u)" = 0 ]; then
    "$@"
  elif has sudo; then
    sudo "$@"
  else
    fail "There is no sudo. Run this as root, and then try again: $*"
  fi
}

install_rust() {
  local needed
  needed=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  if rust_is_at_least "$needed"; then return; fi

  # A shell that was opened before rustup was installed does not have it on its PATH.
  export PATH="${CARGO_HOME:-$HOME/.cargo}/bin:$PATH"
  if rust_is_at_least "$needed"; then return; fi

  if ! has rustup; then
    announce "Installing rustup, Rust's own installer, in your home folder"
    curl --proto '=https' --fail --silent --show-error https://sh.rustup.rs |
      sh -s -- -y --no-modify-path --default-toolchain none ||
      fail "Could not install Rust. Install $needed or later from https://rustup.rs."
  fi

  # For this command only: the user's default toolchain stays as it is.
  export RUSTUP_TOOLCHAIN=$needed
  if RUSTUP_AUTO_INSTALL=0 rust_is_at_least "$needed"; then return; fi
  announce "Installing Rust $needed with rustup"
  rustup toolchain install "$needed" --profile minimal
}

rust_is_at_least() {
  has cargo && at_least "$(rustc --version 2>/dev/null | cut -d ' ' -f 2)" "$1"
}

install_rust_linters() {
  if cargo fmt --version >/dev/null 2>&1 && cargo clippy --version >/dev/null 2>&1; then return; fi
  has rustup || fail "rustfmt or clippy is missing. Install them the way that you installed Rust."
  announce "Installing rustfmt and clippy with rustup"
  rustup component add rustfmt clippy
}

# Some distributions' Node.js is too old for Vite. The official build then goes into target/, for ./dev alone.
install_node() {
  local folder=$PWD/target/node releases=${NODEJS_ORG_MIRROR:-https://nodejs.org/dist}/latest-v22.x build sum file
  if node_is_recent; then return; fi
  export PATH="$folder/bin:$PATH"
  if node_is_recent; then return; fi

  announce "Installing Node.js 22 in $folder, because this machine's is too old to build the UI"
  build=$(uname -sm | tr 'A-Z ' 'a-z-' | sed 's/x86_64/x64/; s/aarch64/arm64/')
  read -r sum file < <(curl --fail --silent --show-error "$releases/SHASUMS256.txt" | grep -- "-$build.tar.gz\$") ||
    fail "Could not get Node.js for $build. Install 22.12 or later from https://nodejs.org/en/download."
  mkdir -p "$folder"
  curl --fail --progress-bar --output "$folder/$file" "$releases/$file"
  echo "$sum  $folder/$file" | if has sha256sum; then sha256sum -c; else shasum -a 256 -c; fi
  tar -xzf "$folder/$file" -C "$folder" --strip-components=1
  rm "$folder/$file"
  hash -r
}

node_is_recent() {
  local version
  version=$(node --print process.versions.node 2>/dev/null) || return 1
  case $version in
    20.*) at_least "$version" 20.19 ;;
    *) at_least "$version" 22.12 ;;
  esac
}

# Takes folders. npm writes its own copy of the lock file last, so an interrupted install is done again.
install_npm_packages() {
  local folder
  for folder; do
    if [ "$folder/node_modules/.package-lock.json" -nt "$folder/package-lock.json" ]; then continue; fi
    announce "Installing the npm packages of $folder"
    # Grok's install script would otherwise replace the user's own Grok, and edit its settings.
    (cd "$folder" && GROK_HOME=$PWD/node_modules/.grok-home npm ci --include=dev --no-audit --no-fund)
  done
}

at_least() {
  [ "$(printf '%s\n' "$1" "$2" | sort -t . -k 1,1n -k 2,2n | head -n 1)" = "$2" ]
}

has() {
  command -v "$1" >/dev/null
}

announce() {
  printf '\n==> %s\n' "$1" >&2
}

fail() {
  printf 'error: %s\n' "$1" >&2
  exit 1
}
