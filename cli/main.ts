#!/usr/bin/env node
// An old Node must be able to parse this file, so the rest is imported only after the check.
const OLDEST_NODE = 24;

if (Number.parseInt(process.versions.node, 10) < OLDEST_NODE) {
  console.error(
    `renderpool needs Node.js ${OLDEST_NODE} or later, and this is ${process.version}. ` +
      'Install it from https://nodejs.org/en/download',
  );
  process.exit(1);
}

import('./program.ts').then((program) => program.run(process.argv));
