import Sequencer from '@jest/test-sequencer';

/** The end-to-end files take longest, which jest cannot know on a first run. They start first, so none ends alone. */
export default class extends Sequencer {
  async sort(tests) {
    const isLong = ({ path }) => Number(path.includes('/test/e2e/'));
    return (await super.sort(tests)).toSorted((a, b) => isLong(b) - isLong(a));
  }
}
