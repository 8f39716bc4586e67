import type { SandboxMode } from '../api/pool/spec.ts';

export interface Settings {
  /** For the pods of pools that name no image. */
  image: string;
  imagePullSecrets: string[];
  /** For pools that name no mode. */
  sandbox: SandboxMode;
  /** Empty for all of them. */
  watchNamespaces: string[];
  metricsApi: 'auto' | 'custom' | 'external' | 'none';
  /** Where the operator keeps its Lease and its certificate. */
  namespace: string;
  /** The Service in front of the operator's pods. Outside a cluster there is none, and so no metrics API. */
  service: string | undefined;
}
