import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Registry } from 'prom-client';
import { parseAllDocuments, stringify } from 'yaml';
import { poolSpec } from '../../api/pool/spec.ts';
import { startGateway } from '../../gateway/gateway.ts';
import { registerMetrics } from '../../operator/metrics.ts';
import { labelsOf, selectorOf } from '../../operator/pool.ts';
import { Tokens } from '../../server/auth/tokens.ts';
import { BEHIND_GATEWAY } from '../../server/link/dialect.ts';
import { createLogger } from '../../server/log.ts';
import { ROOT, scratchFolder } from '../support/cli.ts';
import { eventually } from '../support/eventually.ts';
import { reply, startOrigin } from '../support/origin.ts';
import { startService } from '../support/service.ts';

function template(...settings) {
  const args = [
    'template',
    'renderpool',
    join(ROOT, 'charts/renderpool'),
    '-n',
    'system',
    ...settings.flatMap((setting) => ['--set', setting]),
  ];
  const objects = parseAllDocuments(execFileSync('helm', args, { encoding: 'utf8' })).map((document) =>
    document.toJS(),
  );
  return Object.fromEntries(objects.map((object) => [object.kind, object]));
}

const ENABLED = ['podMonitor', 'rules', 'dashboard'].map((part) => `monitoring.${part}.enabled=true`);
const chart = template(...ENABLED);
const rules = chart.PrometheusRule.spec;
const dashboard = JSON.parse(chart.ConfigMap.data['renderpool.json']);

test('by default the chart needs no CRD of Prometheus', () => {
  expect(Object.keys(template()).filter((kind) => /PodMonitor|PrometheusRule/.test(kind))).toEqual([]);
});

test("the PodMonitor selects the operator's and the pools' pods, in the namespaces that are watched", () => {
  const { matchLabels } = chart.PodMonitor.spec.selector;
  expect(chart.Deployment.spec.template.metadata.labels).toMatchObject(matchLabels);
  expect(labelsOf({ name: 'docs' })).toMatchObject(matchLabels);
  const { metadata, spec } = template(
    ...ENABLED,
    'watchNamespaces={shop}',
    'monitoring.podMonitor.labels.release=kp',
  ).PodMonitor;
  expect(spec.namespaceSelector).toEqual({ matchNames: ['shop', 'system'] });
  expect(metadata.labels.release).toBe('kp');
});

const POOL = 'namespace="shop", pool="docs"';
const bucket = (name, labels, le) =>
  `renderpool_${name}_seconds_bucket{${POOL}, component="gateway", ${labels}, le="${le}"}`;

/** Each series as it runs, minute by minute, in a healthy pool and in a sick one. */
const SERIES = [
  [bucket('queue_wait', 'priority="interactive"', 1), '0+600x20', '0x20'],
  [bucket('queue_wait', 'priority="interactive"', 30), '0+600x20', '0+600x20'],
  [bucket('queue_wait', 'priority="interactive"', '+Inf'), '0+600x20', '0+600x20'],
  [bucket('render_duration', 'kind="pdf"', 1), '0+600x20', '0x20'],
  [bucket('render_duration', 'kind="pdf"', 30), '0+600x20', '0+600x20'],
  [bucket('render_duration', 'kind="pdf"', '+Inf'), '0+600x20', '0+600x20'],
  [`renderpool_render_duration_seconds_count{${POOL}, component="gateway", kind="pdf"}`, '0+600x20', '0+600x20'],
  [`renderpool_failures_total{${POOL}, component="gateway", code="origin_status"}`, '0+100x20', '0x20'],
  [`renderpool_failures_total{${POOL}, component="gateway", code="no_browser"}`, '0+1x20', '0+50x20'],
  [`renderpool_failures_total{${POOL}, component="gateway", code="queue_full"}`, '0+5x20', '0+200x20'],
  [`renderpool_memory_bytes{${POOL}}`, '50x20', '80x20'],
  [`renderpool_memory_limit_bytes{${POOL}}`, '100x20', '100x20'],
  [`renderpool_browser_restarts_total{${POOL}, reason="count"}`, '0+1x20', '0x20'],
  [`renderpool_browser_restarts_total{${POOL}, reason="crash"}`, '0x10 1x9', '0+1x20'],
  ['renderpool_operator_pool_ready{namespace="system", pool_namespace="shop", pool="docs"}', '1x20', '0x20'],
  ['renderpool_operator_leader', '1x20', '0x20'],
];

test('promtool accepts the rules: every alert fires for a sick pool, and none for a healthy one', () => {
  const alerts = rules.groups[0].rules.flatMap(({ alert }) => alert ?? []);
  const labelsFor = (alert) => `{alertname="${alert}"${alert === 'RenderPoolOperatorDown' ? '' : `, ${POOL}`}}`;
  const unitTest = (column, firing) => ({
    interval: '1m',
    input_series: SERIES.map((row) => ({ series: row[0], values: row[column] })),
    promql_expr_test: [
      {
        expr: 'count by (alertname, namespace, pool) (ALERTS{alertstate="firing"})',
        eval_time: '20m',
        exp_samples: firing.map((alert) => ({ labels: labelsFor(alert), value: 1 })),
      },
    ],
  });
  using folder = scratchFolder({
    'rules.yaml': stringify(rules),
    'test.yaml': stringify({ rule_files: ['rules.yaml'], tests: [unitTest(1, []), unitTest(2, alerts)] }),
  });
  const promtool = (...args) => execFileSync('promtool', args, { cwd: folder.path, encoding: 'utf8', stdio: 'pipe' });
  expect(promtool('check', 'rules', 'rules.yaml')).toContain('SUCCESS');
  expect(promtool('test', 'rules', 'test.yaml')).toContain('SUCCESS');
});

async function startPool() {
  const server = { ...BEHIND_GATEWAY, auth: new Tokens({ gateway: 'credential' }) };
  const worker = await startService({ browser: { retireTabAfter: 2 } }, { server });
  const parts = { spec: poolSpec.parse({}), log: createLogger({ level: 'silent' }), registry: new Registry() };
  const gateway = await startGateway({ ...parts, credential: () => 'credential', host: '127.0.0.1', port: 0 });
  gateway.update({ endpoints: [{ name: 'worker', origin: worker.url }], isStopped: false });
  return {
    gateway,
    worker,
    async [Symbol.asyncDispose]() {
      await gateway.close(0);
      await worker.close();
    },
  };
}

/** Scrapes as the Prometheus operator would for our PodMonitor. Only the discovery of pods is replaced. */
async function startPrometheus(urlsByRole) {
  const target = ([role, url]) => {
    const meta = Object.entries(selectorOf('docs', role)).map(([name, value]) => [
      `__meta_kubernetes_pod_label_${name.replace(/\W/g, '_')}`,
      value,
    ]);
    return { targets: [new URL(url).host], labels: { namespace: 'shop', pod: role, ...Object.fromEntries(meta) } };
  };
  const [{ relabelings }] = chart.PodMonitor.spec.podMetricsEndpoints;
  const job = {
    job_name: 'renderpool',
    scrape_interval: '1s',
    static_configs: Object.entries(urlsByRole).map(target),
    relabel_configs: relabelings.map(({ sourceLabels, targetLabel }) => ({
      source_labels: sourceLabels,
      target_label: targetLabel,
    })),
  };
  const folder = scratchFolder({ 'prometheus.yml': stringify({ scrape_configs: [job] }) });
  const args = ['--config.file=prometheus.yml', '--storage.tsdb.path=data', '--web.listen-address=127.0.0.1:0'];
  const child = spawn('prometheus', args, { cwd: folder.path });
  let log = '';
  child.stderr.on('data', (text) => {
    log += text;
  });
  return {
    async ask(path, parameters) {
      const [, address] = /Listening on.*address=(\S+)/.exec(log);
      const answer = await (await fetch(`http://${address}/api/v1/${path}?${new URLSearchParams(parameters)}`)).json();
      expect(answer).toMatchObject({ status: 'success' });
      return answer.data;
    },
    async [Symbol.asyncDispose]() {
      child.kill();
      await once(child, 'close');
      folder[Symbol.dispose]();
    },
  };
}

test('on a real Prometheus that scrapes a loaded pool, every query of the dashboard has figures', async () => {
  await using origin = await startOrigin({ '/': 'fine', '/broken': reply('', { status: 500 }) });
  await using pool = await startPool();
  await using prometheus = await startPrometheus({ gateway: pool.gateway.url, worker: pool.worker.url });
  const load = () =>
    Promise.all(
      ['/', '/', '/', '/broken'].map(async (path) =>
        (await fetch(`${pool.gateway.url}/v1/pdf?url=${origin.url}${path}`)).blob(),
      ),
    );

  const variables = { __rate_interval: '1m' };
  const filled = (query) => query.replace(/\$(\w+)/g, (_, name) => variables[name]);
  for (const { name, query } of dashboard.templating.list.filter(({ type }) => type === 'query')) {
    const [, selector, label] = /^label_values\((.*), (\w+)\)$/.exec(filled(query));
    variables[name] = await eventually(async () =>
      (await prometheus.ask(`label/${label}/values`, { 'match[]': selector }))[0].toString(),
    );
  }
  expect(variables).toMatchObject({ namespace: 'shop', pool: 'docs' });

  const queries = dashboard.panels.flatMap(({ targets }) => targets.map(({ expr }) => filled(expr)));
  const hasFigures = async (query) =>
    (await prometheus.ask('query', { query })).result.some(({ value }) => Number.isFinite(Number(value[1])));
  await eventually(
    async () => {
      await load();
      const found = await Promise.all(queries.map(hasFigures));
      expect(queries.filter((_, index) => !found[index])).toEqual([]);
    },
    { interval: 500 },
  );

  const operator = new Registry();
  registerMetrics(operator, {});
  const exported = [
    ...(await prometheus.ask('label/__name__/values')),
    ...operator.getMetricsAsArray().map(({ name }) => name),
  ];
  const inRules = rules.groups[0].rules.flatMap(({ expr }) => expr.match(/(?<!:)renderpool_\w+/g));
  expect(inRules.filter((name) => !exported.includes(name))).toEqual([]);
}, 120_000);
