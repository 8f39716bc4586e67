// The little of Kubernetes' custom and external metrics APIs that an HPA and kubectl use.
import { Router } from 'express';
import { formatAmount } from '../../api/pool/quantity.ts';
import { GROUP, RENDER_POOL } from '../../api/pool/resource.ts';
import { KubeError } from '../../kube/client.ts';
import { FIGURE_NAMES, type Figures } from '../scaling/figures.ts';
import { METRICS_GROUPS, type MetricsGroup } from './groups.ts';

const POOLS = `${RENDER_POOL.plural}.${GROUP}`;

export interface FigureSource {
  poolNames(namespace: string): string[];
  /** Rejects with a `KubeError` when there is no such pool, or no fresh figure. */
  read(namespace: string, name: string): Promise<Figures>;
}

export function metricsRoutes(source: FigureSource): Router {
  const router = Router();
  const custom = serveDiscovery(router, 'custom', 'MetricValueList', `${POOLS}/`);
  const external = serveDiscovery(router, 'external', 'ExternalMetricValueList', '');

  /** Of one pool, or of all in the namespace. */
  const measure = (namespace: string, pool: string | undefined, metric: string) => {
    const figure = FIGURE_NAMES.find((known) => known === metric);
    if (!figure) throw new KubeError(404, `There is no metric ${metric}, only ${FIGURE_NAMES.join(' and ')}`);
    const readings = (pool === undefined ? source.poolNames(namespace) : [pool]).map(async (name) => {
      const value = formatAmount((await source.read(namespace, name))[figure]);
      return { name, value, timestamp: new Date().toISOString() };
    });
    return Promise.all(readings);
  };

  router.get(`/apis/${custom.apiVersion}/namespaces/:namespace/${POOLS}/:pool/:metric`, async (request, response) => {
    const { namespace = '', pool, metric = '' } = request.params;
    if (request.query.labelSelector) throw new KubeError(400, 'Name the pool: selectors are not supported here');
    const items = (await measure(namespace, pool === '*' ? undefined : pool, metric)).map(({ name, ...reading }) => ({
      describedObject: { apiVersion: RENDER_POOL.apiVersion, kind: RENDER_POOL.kind, namespace, name },
      metric: { name: metric },
      ...reading,
    }));
    response.json({ ...custom, metadata: {}, items });
  });

  router.get(`/apis/${external.apiVersion}/namespaces/:namespace/:metric`, async (request, response) => {
    const { namespace = '', metric = '' } = request.params;
    const selected = /^(?:pool==?([^,]+))?$/.exec(String(request.query.labelSelector ?? ''));
    if (!selected) throw new KubeError(400, 'The only selector is pool=NAME');
    const items = (await measure(namespace, selected[1], metric)).map(({ name, ...reading }) => ({
      metricName: metric,
      metricLabels: { pool: name },
      ...reading,
    }));
    response.json({ ...external, metadata: {}, items });
  });
  return router;
}

/** Gives the type of the group's answers. */
function serveDiscovery(
  router: Router,
  name: MetricsGroup,
  kind: string,
  prefix: string,
): { apiVersion: string; kind: string } {
  const { group, version } = METRICS_GROUPS[name];
  const groupVersion = `${group}/${version}`;
  const resources = FIGURE_NAMES.map((figure) => ({
    name: prefix + figure,
    singularName: '',
    namespaced: true,
    kind,
    verbs: ['get'],
  }));
  router.get(`/apis/${groupVersion}`, (_, response) => {
    response.json({ kind: 'APIResourceList', apiVersion: 'v1', groupVersion, resources });
  });
  return { apiVersion: groupVersion, kind };
}
