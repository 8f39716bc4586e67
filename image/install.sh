#!/usr/bin/env bash
# The steps that make the image. The Dockerfile runs `system` and `app`. With `base` first, they fill any folder, with
# no container engine.
# usage: image/install.sh base|system|app ROOT
set -euo pipefail

PACKAGES=(
  ca-certificates chromium-headless-shell libnss3-tools tini
  # Liberation has the metrics of Arial, Times and Courier. Noto has Hebrew, Arabic, Devanagari, Thai and many more.
  fontconfig fonts-liberation fonts-dejavu-core fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji
)

# What the Dockerfile's FROM gives: Debian with Node 24.
base() {
  mmdebstrap --variant=apt bookworm "$root"
  micromamba create --yes --quiet --always-copy --prefix "$root/opt/node" --override-channels --channel conda-forge nodejs=24
  ln -s /opt/node/bin/node "$root/usr/local/bin/node"
}

system() {
  inside apt-get update
  inside apt-get install --yes --no-install-recommends "${PACKAGES[@]}"
  inside apt-get clean
  rm -rf "$root"/var/lib/apt/lists/*
  inside useradd --uid 10001 --user-group --home-dir /tmp --shell /usr/sbin/nologin renderpool
  # A layer keeps times in whole seconds. A font cache that saw finer ones is stale, and is rebuilt at each start.
  inside find /usr/share/fonts /usr/local/share/fonts -type d -exec touch --date="@$(date +%s)" {} +
  inside fc-cache --really-force --system-only
}

# Runs in a checkout that has its npm packages.
app() {
  local folder=$root/opt/renderpool
  mkdir -p "$folder" "$root/usr/local/bin"
  npm run build
  cp -R dist crds package.json package-lock.json LICENSE "$folder"
  npm ci --prefix "$folder" --omit=dev --ignore-scripts --no-audit --no-fund
  chmod +x "$folder/dist/cli/main.js"
  ln -sf /opt/renderpool/dist/cli/main.js "$root/usr/local/bin/renderpool"
}

inside() { DEBIAN_FRONTEND=noninteractive chroot "$root" "$@"; }

mkdir -p "$2"
root=$(realpath "$2")
"$1"
