#!/usr/bin/env bash
# Gets the tools that are missing or too old, and then the npm packages.
# usage: scripts/tools.sh [render] [cluster] [test]
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PWD/.tools/bin:$PATH:/usr/sbin

conda_packages=()
debian_packages=()

# from_conda PACKAGE LEAST_VERSION COMMAND...: the command prints the version that is installed.
from_conda() {
  local package=$1 least=$2 found
  shift 2
  found=$("$@" 2>/dev/null | grep -oE '[0-9]+\.[0-9]+' | head -n 1) || true
  printf '%s\n' "$least" "${found:-0}" | sort -CV || conda_packages+=("$package")
}

# from_debian PACKAGE PROGRAM
from_debian() { command -v "$2" >/dev/null || debian_packages+=("$1"); }

# font_from_debian PACKAGE FAMILY
font_from_debian() { fc-list --quiet "$2" 2>/dev/null || debian_packages+=("$1"); }

need_render() {
  from_conda nodejs=24 24.0 node --version
  command -v "${RENDERPOOL_CHROME:-chromium-headless-shell}" >/dev/null || command -v chrome-headless-shell >/dev/null ||
    debian_packages+=(chromium-headless-shell libnss3-tools fontconfig fonts-liberation fonts-noto-{core,cjk,color-emoji})
}

need_cluster() {
  from_conda etcd 3.4 etcd --version
  from_conda kubernetes-server=1.34 1.34 kube-apiserver --version
  from_conda kubernetes-client=1.34 1.33 kubectl version --client
  from_conda kubernetes-helm 3.14 helm version --short
  from_debian bubblewrap bwrap
  from_debian iproute2 ip
  from_debian openssl openssl
  from_debian tini tini
  from_debian util-linux unshare
}

need_test() {
  from_debian bsdutils script
  from_debian curl curl
  from_debian fontconfig fc-list
  from_debian git git
  from_debian libnss3-tools certutil
  from_debian nginx nginx
  from_debian poppler-utils pdftotext
  from_debian prometheus promtool
  from_debian tinyproxy-bin tinyproxy
  font_from_debian fonts-dejavu-core 'DejaVu Sans'
  font_from_debian fonts-liberation 'Liberation Sans'
  font_from_debian fonts-noto-cjk 'Noto Sans CJK JP'
  font_from_debian fonts-noto-color-emoji 'Noto Color Emoji'
  font_from_debian fonts-noto-core 'Noto Sans Thai'
}

give_up() {
  printf '%s\n' "$@" >&2
  exit 1
}

install_from_conda() {
  command -v micromamba >/dev/null || give_up "Missing or too old: $*" \
    "Put them on PATH, or install micromamba (https://mamba.readthedocs.io), which will get them from conda-forge."
  echo "Installing into .tools/: $*" >&2
  local verb=create
  [[ ! -d .tools/conda-meta ]] || verb=install
  micromamba "$verb" --yes --quiet --prefix "$PWD/.tools" --override-channels --channel conda-forge "$@"
}

install_from_debian() {
  command -v apt-get >/dev/null || give_up "Install your system's equivalents of these Debian packages: $*" \
    "To use a browser that is not on PATH, set RENDERPOOL_CHROME to Chrome's headless shell."
  ((EUID == 0)) || give_up "Some Debian packages are missing. Run:" "  sudo apt-get install --no-install-recommends $*"
  echo "Installing from Debian: $*" >&2
  # One unreachable source fails the update, and the packages may well come from another.
  apt-get update -qq || true
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "$@" >/dev/null
}

for purpose; do "need_$purpose"; done
((${#conda_packages[@]} == 0)) || install_from_conda "${conda_packages[@]}"
((${#debian_packages[@]} == 0)) || install_from_debian "${debian_packages[@]}"

if [[ package-lock.json -nt node_modules/.package-lock.json ]]; then
  hash -r
  npm install --no-save --ignore-scripts --no-audit --no-fund
  touch node_modules/.package-lock.json
fi
