import { expect, test } from '@jest/globals';
import { type ApiService, chooseGroup } from '../../../operator/metrics-api/groups.ts';
import type { Settings } from '../../../operator/settings.ts';
import { SETTINGS } from '../support/pools.ts';

const SERVICES = {
  ours: { namespace: 'default', name: 'renderpool-operator' },
  'another-install': { namespace: 'other', name: 'renderpool-operator' },
  crd: undefined,
};

test.each<[Partial<Settings>, string[], string]>([
  [{}, [], 'custom'],
  [{}, ['custom another-install'], 'external'],
  [{}, ['custom crd'], 'external'],
  [{}, ['external ours'], 'external'],
  [{}, ['custom ours', 'custom another-install'], 'external'],
  [{}, ['custom crd', 'external another-install'], 'MetricsApiTaken'],
  [{ metricsApi: 'custom' }, ['custom another-install'], 'MetricsApiTaken'],
  [{ metricsApi: 'external' }, ['custom ours'], 'external'],
  [{ metricsApi: 'none' }, [], 'MetricsApiOff'],
  [{ service: undefined }, [], 'MetricsApiOff'],
])('with %j and the providers %j the choice is %s', (settings, providers, expected) => {
  const apiServices = providers.map((provider) => {
    const [group, owner] = provider.split(' ') as [string, keyof typeof SERVICES];
    return { metadata: { name: provider }, spec: { group: `${group}.metrics.k8s.io`, service: SERVICES[owner] } };
  });
  const choice = chooseGroup(apiServices as ApiService[], { ...SETTINGS, ...settings });
  expect(choice.group ?? choice.reason).toBe(expected);
});
