#!/bin/sh
# npm runs this to build the package, before it packs it and when it installs it from a git URL.
set -eu

# Under --global, npm installs no build tools for a git URL, and leaves a link to a clone that it then deletes.
if [ "${npm_config_global:-}" = true ] && [ ! -d node_modules/typescript ]; then
  echo 'npm cannot build a package while it installs it globally. Pack it first:' >&2
  echo '  npm install --global "./$(npm pack --silent GIT_URL)"' >&2
  exit 1
fi
npm run --silent build
