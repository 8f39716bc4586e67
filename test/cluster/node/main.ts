// The stand-in for every node of a local cluster. It runs inside the cluster's namespaces, in the cluster's folder.
import { KubeClient } from '../../../kube/client.ts';
import { Informer, type InformerOptions } from '../../../kube/informer.ts';
import type { KubeObject, Resource } from '../../../kube/objects.ts';
import { serveKubeletApi } from './kubelet-api.ts';
import {
  CONFIG_MAPS,
  type DataObject,
  ENDPOINT_SLICES,
  type EndpointSlice,
  PODS,
  type Pod,
  SECRETS,
  SERVICES,
  type Service,
  type Sources,
} from './objects.ts';
import { PodRunner } from './pod-runner.ts';
import { ServiceRouter, serviceKeyOf } from './services.ts';

/** What the kubelet gives a pod whose object was deleted by force. */
const LEAST_GRACE_SECONDS = 2;

const client = KubeClient.fromFile('node.kubeconfig');
const runners = new Map<string | undefined, PodRunner>();

const secrets = inform<DataObject>(SECRETS, { onChange: refreshVolumes });
const configMaps = inform<DataObject>(CONFIG_MAPS, { onChange: refreshVolumes });
const slices = inform<EndpointSlice>(ENDPOINT_SLICES, { groupBy: serviceKeyOf });
const router = new ServiceRouter((service) => slices.group(service));
const services: Informer<Service> = inform<Service>(SERVICES, {
  onChange() {
    router.sync(services.list());
    refreshVolumes();
  },
});

const sources: Sources = {
  secret: (place) => decode(secrets.get(place), 'base64'),
  configMap: (place) => decode(configMaps.get(place), 'utf8'),
  services: () => services.list(),
};

await Promise.all([secrets, configMaps, slices, services].map((informer) => informer.whenSynced()));
const pods: Informer<Pod> = inform<Pod>(PODS, { fieldSelector: 'spec.nodeName!=', onChange: syncPods });
serveKubeletApi((place) => runners.get(pods.get(place)?.metadata.uid));

function inform<Item extends KubeObject>(resource: Resource, options: Partial<InformerOptions<Item>>): Informer<Item> {
  const informer = new Informer(client, { resource, onError: console.error, ...options });
  void informer.run(new AbortController().signal);
  return informer;
}

function syncPods(): void {
  const bound = new Map(pods.list().map((pod) => [pod.metadata.uid, pod]));
  for (const [uid, runner] of runners) {
    if (bound.has(uid)) continue;
    runner.delete(LEAST_GRACE_SECONDS);
    runners.delete(uid);
  }
  for (const [uid, pod] of bound) {
    const runner = runners.get(uid) ?? startPod(pod);
    const { deletionGracePeriodSeconds } = pod.metadata as { deletionGracePeriodSeconds?: number };
    if (deletionGracePeriodSeconds) runner.delete(deletionGracePeriodSeconds);
  }
}

function startPod(pod: Pod): PodRunner {
  const runner = new PodRunner(pod, client, sources);
  runners.set(pod.metadata.uid, runner);
  void runner.run();
  return runner;
}

function refreshVolumes(): void {
  for (const runner of runners.values()) runner.refreshVolumes();
}

function decode(object: DataObject | undefined, encoding: BufferEncoding): Record<string, Buffer> | undefined {
  if (!object) return undefined;
  return Object.fromEntries(Object.entries(object.data ?? {}).map(([key, text]) => [key, Buffer.from(text, encoding)]));
}
