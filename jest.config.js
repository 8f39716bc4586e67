export default {
  roots: ['test'],
  testMatch: ['**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: {
    '\\.ts$': [
      '@swc/jest',
      { jsc: { target: 'esnext', parser: { syntax: 'typescript' }, experimental: { keepImportAttributes: true } } },
    ],
  },
  testTimeout: 60_000,
  // Many tests wait on pods, probes and deadlines, so even two cores have room for three files at a time.
  maxWorkers: 3,
  testSequencer: './test/support/sequencer.js',
};
