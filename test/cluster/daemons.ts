// The command lines of the control plane. Paths are relative to the cluster's folder.
import { API_SERVER_PORT, HOST_ADDRESS, SERVICE_RANGE } from './addresses.ts';

export const HPA_PERIOD_SECONDS = 2;

export const ETCD = ['etcd', '--data-dir=etcd', '--unsafe-no-fsync'] as const;

export const API_SERVER = [
  'kube-apiserver',
  '--etcd-servers=http://127.0.0.1:2379',
  `--bind-address=${HOST_ADDRESS}`,
  `--advertise-address=${HOST_ADDRESS}`,
  `--secure-port=${API_SERVER_PORT}`,
  `--service-cluster-ip-range=${SERVICE_RANGE}`,
  '--tls-cert-file=pki/server.crt',
  '--tls-private-key-file=pki/server.key',
  '--client-ca-file=pki/ca.crt',
  '--authorization-mode=RBAC',
  // Some platforms turn this on, and it asks more of an operator's RBAC.
  '--enable-admission-plugins=OwnerReferencesPermissionEnforcement',
  // A Node here is only an object. With no lifecycle controller, nothing would lift its not-ready taint.
  '--disable-admission-plugins=TaintNodesByCondition',
  '--service-account-issuer=https://kubernetes.default.svc',
  '--service-account-key-file=pki/service-accounts.crt',
  '--service-account-signing-key-file=pki/service-accounts.key',
  '--kubelet-preferred-address-types=InternalIP',
  // The aggregation layer, through which the HPA reaches the operator.
  '--enable-aggregator-routing',
  '--proxy-client-cert-file=pki/front-proxy.crt',
  '--proxy-client-key-file=pki/front-proxy.key',
  '--requestheader-client-ca-file=pki/front-proxy-ca.crt',
  '--requestheader-allowed-names=front-proxy-client',
  '--requestheader-username-headers=X-Remote-User',
  '--requestheader-group-headers=X-Remote-Group',
  '--requestheader-extra-headers-prefix=X-Remote-Extra-',
] as const;

const SINGLE_INSTANCE = ['--leader-elect=false', '--secure-port=0'] as const;

export const CONTROLLER_MANAGER = [
  'kube-controller-manager',
  '--kubeconfig=kube-controller-manager.kubeconfig',
  ...SINGLE_INSTANCE,
  '--controllers=*,-node-lifecycle-controller',
  '--use-service-account-credentials',
  '--root-ca-file=pki/ca.crt',
  '--flex-volume-plugin-dir=volume-plugins',
  '--kube-api-qps=200',
  '--kube-api-burst=400',
  `--horizontal-pod-autoscaler-sync-period=${HPA_PERIOD_SECONDS}s`,
] as const;

export const SCHEDULER = ['kube-scheduler', '--kubeconfig=kube-scheduler.kubeconfig', ...SINGLE_INSTANCE] as const;
