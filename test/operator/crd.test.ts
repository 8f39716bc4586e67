// The CRD, the chart and the examples on a real API server.
import { readdirSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { parseManifest } from '../../api/pool/manifest.ts';
import { RENDER_POOL } from '../../api/pool/resource.ts';
import { CHILD_KINDS } from '../../operator/kinds.ts';
import { manifest } from './support/pools.ts';
import { Stage } from './support/stage.ts';

let stage: Stage;

beforeAll(async () => {
  stage = await Stage.start({ controllers: false });
}, 180_000);

afterAll(() => stage?.cluster.stop());

describe('the API server and `serve -f` both refuse', () => {
  const expectRefused = async (pool: ReturnType<typeof manifest>, words: string) => {
    await expect(stage.admin.apply(RENDER_POOL, pool)).rejects.toThrow(words);
    expect(() => parseManifest(JSON.stringify(pool))).toThrow(words);
  };

  test.each<[object, string]>([
    [{ replicas: -1 }, 'spec.replicas'],
    [{ sizing: { maxSlot: 2 } }, 'spec.sizing.maxSlot'],
    [{ sizing: { nodeMemoryPercent: 101 } }, 'spec.sizing.nodeMemoryPercent'],
    [{ sizing: { memoryPerSlot: '400m' } }, 'must be at least 64Mi'],
    [{ sizing: { memoryPerSlot: 400 } }, 'must be at least 64Mi'],
    [{ sizing: { memoryPerSlot: '400MB' } }, 'spec.sizing.memoryPerSlot'],
    [{ browser: { isolation: 'tab' } }, 'spec.browser.isolation'],
    [{ browser: { restart: { afterTime: '1d' } } }, 'spec.browser.restart.afterTime'],
    [{ browser: { restart: { afterTime: '0s' } } }, 'must be from 1s'],
    [{ queue: { maxWait: 30 } }, 'spec.queue.maxWait'],
    [{ render: { timeout: '6m' } }, 'must not be above maxTimeout'],
    [{ render: { maxTimeout: '10s' } }, 'must not be above maxTimeout'],
    [{ egress: { allow: ['http://app.shop'] } }, 'spec.egress.allow[0]'],
    [{ egress: { proxy: { url: 'http://me:secret@proxy:3128' } } }, 'spec.egress.proxy.url'],
    [{ autoscaling: { minReplicas: 1 } }, 'spec.autoscaling.maxReplicas'],
    [{ autoscaling: { minReplicas: 3, maxReplicas: 2 } }, 'must not be above maxReplicas'],
    [{ autoscaling: { maxReplicas: 2, targetQueueDepth: 1, targetUtilization: 50 } }, 'not both'],
    [{ autoscaling: { maxReplicas: 2, targetQueueDepth: 1, targetUtilization: 80 } }, 'not both'],
    [{ networkPolicy: { from: [] } }, 'spec.networkPolicy.from'],
    [{ worker: { volumes: [{ name: 'root', hostPath: { path: '/' } }] } }, 'hostPath volumes are not allowed'],
    [{ gateway: { volumes: [{ name: 'root', hostPath: { path: '/' } }] } }, 'hostPath volumes are not allowed'],
    [{ worker: { seccompProfile: { type: 'Localhost' } } }, 'localhostProfile is needed'],
    [{ gateway: { replicas: 0 } }, 'spec.gateway.replicas'],
  ])('%j', (spec, words) => expectRefused(manifest('wrong', spec), words));

  test.each(['1st', 'a.b', 'a'.repeat(53)])('the name %s', (name) =>
    expectRefused(manifest(name), 'must start with a letter'),
  );
});

test('a pool with no spec gets the count that /scale needs, and no other default is frozen into it', async () => {
  const { spec: _, ...bare } = manifest('bare');
  expect(await stage.admin.create(RENDER_POOL, bare)).toHaveProperty('spec', { replicas: 1 });
  await stage.admin.delete(RENDER_POOL, await stage.get(RENDER_POOL, 'bare'));
});

test('kubectl explain documents every field, with its default', async () => {
  type Schema = { description?: string; properties?: Record<string, Schema>; items?: Schema };
  const undocumented = (schema: Schema, path: string): string[] =>
    Object.entries((schema.items ?? schema).properties ?? {}).flatMap(([name, field]) => [
      ...(field.description ? [] : [`${path}.${name}`]),
      ...undocumented(field, `${path}.${name}`),
    ]);
  const crd = await stage.cluster.get<{ spec: { versions: { schema: { openAPIV3Schema: Schema } }[] } }>('-f', 'crds/');
  // Kubernetes documents these three itself.
  expect(undocumented(crd.spec.versions[0]!.schema.openAPIV3Schema, '')).toEqual(['.apiVersion', '.kind', '.metadata']);
  expect(await stage.cluster.kubectl('explain', 'renderpool.spec.queue.maxWait')).toContain('Default: 30s');
});

describe('the chart', () => {
  const template = (...values: string[]) =>
    stage.cluster.helm('template', 'renderpool', 'charts/renderpool', ...values.flatMap((value) => ['--set', value]));

  test('renders the same every time, and refuses values that it does not know', async () => {
    expect(await template()).toBe(await template());
    await expect(template('metricsAPI=none')).rejects.toThrow('metricsAPI');
    await expect(template('image.repository=registry:5000/renderpool:1')).rejects.toThrow('repository');
  });

  test('passes its values on, in a pod that the level restricted admits', async () => {
    const values = [
      'image.repository=registry:5000/renderpool',
      'image.tag=20270102',
      'imagePullSecrets[0].name=login',
      'security.sandbox=Runtime',
    ];
    await stage.cluster.kubectl('label', 'namespace', 'default', 'pod-security.kubernetes.io/warn=restricted');
    const rendered = await template(
      ...values,
      'nodeSelector.pool=system',
      'priorityClassName=high',
      'crd.install=false',
    );
    await stage.cluster.apply(rendered, '--server-side', '--force-conflicts', '--warnings-as-errors');
    const { spec } = (await stage.get(CHILD_KINDS.deployment, 'renderpool-operator')).spec.template;
    expect(spec).toMatchObject({
      nodeSelector: { pool: 'system' },
      priorityClassName: 'high',
      imagePullSecrets: [{ name: 'login' }],
    });
    expect(spec.containers[0].args).toEqual(
      expect.arrayContaining([
        '--image=registry:5000/renderpool:20270102',
        '--image-pull-secrets=login',
        '--sandbox=Runtime',
      ]),
    );
  });
});

test('every example is taken by `serve -f` and by the API server, and the operator builds its pool', async () => {
  await using operator = await stage.startOperator({ metricsApi: 'custom' });
  // That one is no manifest, and has a test of its own.
  const files = readdirSync('examples').filter((file) => file !== 'argocd-health.yaml');
  expect(files).toContain('pool.yaml');
  for (const file of files) {
    const text = readFileSync(`examples/${file}`, 'utf8');
    const { replicas } = parseManifest(text, file);
    const [pool, ...others] = parseAllDocuments(text).map((document) => document.toJS());
    await stage.cluster.apply([pool, ...others.filter(({ kind }) => kind !== 'ScaledObject')]);
    await stage.expectCondition(pool.metadata.name, 'Ready', {
      message: `0 of ${replicas} workers and 0 of 2 gateways are ready.`,
    });
  }
  expect(operator.logs.filter((line) => line.includes('The pool will be tried again'))).toEqual([]);
});
