import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { LuaFactory } from 'wasmoon';
import { parse } from 'yaml';
import type { State } from '../../operator/status/state.ts';
import { poolStatus } from '../../operator/status/status.ts';
import { poolWith } from './support/pools.ts';

const { data } = parse(readFileSync('examples/argocd-health.yaml', 'utf8'));

test.each<[State['phase'], number, string]>([
  ['ready', 3, 'Healthy'],
  ['reconciling', 3, 'Progressing'],
  ['stalled', 3, 'Degraded'],
  ['ready', 4, 'Progressing'],
])('a pool that was %s at generation 3 is at generation %d %s to Argo CD', async (phase, generation, health) => {
  const { object } = poolWith();
  const status = poolStatus(object, [], { state: { phase, reason: 'Any', message: 'Why.' } }, new Date());
  const lua = await new LuaFactory().createEngine({ enableProxy: false });
  lua.global.set('obj', { metadata: { generation }, status });
  const result = await lua.doString(data['resource.customizations.health.renderpool.dev_RenderPool']);
  lua.global.close();
  expect(result).toEqual({ status: health, message: generation === 3 ? 'Why.' : expect.stringContaining('not seen') });
});
