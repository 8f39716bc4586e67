// A cluster has room for one provider in each metrics API group, whatever the version. Ours takes only a free one.
import type { V1APIService } from '@kubernetes/client-node';
import type { Stored } from '../../kube/objects.ts';
import type { Settings } from '../settings.ts';

export const METRICS_GROUPS = {
  custom: { group: 'custom.metrics.k8s.io', version: 'v1beta2' },
  external: { group: 'external.metrics.k8s.io', version: 'v1beta1' },
} as const;

export type MetricsGroup = keyof typeof METRICS_GROUPS;
export type ApiService = Stored<V1APIService>;
export type GroupChoice = { group: MetricsGroup } | { group?: undefined; reason: string; message: string };

export function pointsAtUs({ spec }: ApiService, { namespace, service }: Settings): boolean {
  return spec?.service?.namespace === namespace && spec.service.name === service;
}

export function chooseGroup(apiServices: ApiService[], settings: Settings): GroupChoice {
  const { metricsApi, service } = settings;
  if (metricsApi === 'none' || !service) {
    const cause = metricsApi === 'none' ? "The chart's metricsApi is none" : 'The operator runs outside the cluster';
    return { reason: 'MetricsApiOff', message: `${cause}, so it serves no metrics API and there is no HPA.` };
  }
  const candidates: MetricsGroup[] = metricsApi === 'auto' ? ['custom', 'external'] : [metricsApi];
  const providers = (group: MetricsGroup): ApiService[] =>
    apiServices.filter(({ spec }) => spec?.group === METRICS_GROUPS[group].group);
  const free = candidates.filter((group) => providers(group).every((provider) => pointsAtUs(provider, settings)));
  // Stay where we are, even once a group that we prefer has become free: a move interrupts every HPA.
  const group = free.find((candidate) => providers(candidate).length > 0) ?? free[0];
  if (group) return { group };
  const rivals = candidates.flatMap(providers).filter((provider) => !pointsAtUs(provider, settings));
  return {
    reason: 'MetricsApiTaken',
    message:
      `Another provider serves ${rivals
        .map(({ metadata }) => metadata.name)
        .sort()
        .join(' and ')}, so there is no HPA. ` +
      'Scale the pool through that provider or KEDA instead; docs/autoscaling.md has recipes.',
  };
}
