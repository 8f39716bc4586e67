// `make cluster`: the tests' cluster, for a person. Arguments are chart values, as `path=value`.
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { installChart, startWholeCluster, whenOperatorReady } from './installation.ts';

const EXAMPLE = fileURLToPath(new URL('../../examples/pool.yaml', import.meta.url));
const TOOLS = fileURLToPath(new URL('../../.tools/bin', import.meta.url));

const interrupted = Promise.race(['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => once(process, signal)));

console.log('Starting the cluster and installing the chart');
await using cluster = await startWholeCluster((bare) => installChart(bare, process.argv.slice(2)));
await whenOperatorReady(cluster);
console.log('Applying examples/pool.yaml');
const pool = await cluster.kubectl('apply', '-f', EXAMPLE, '-o', 'jsonpath={.metadata.name}');
await cluster.kubectl('wait', '--for=condition=Ready', '--timeout=3m', '-f', EXAMPLE);

console.log(`
${await cluster.kubectl('get', 'renderpools')}
In another terminal:

  export KUBECONFIG=${cluster.kubeconfig} PATH="${TOOLS}:$PATH"
  TOKEN=$(kubectl get secret ${pool}-tokens -o jsonpath='{.data.default}' | base64 -d)
  kubectl port-forward service/${pool} 3000 &
  curl --retry 5 --retry-connrefused -H "Authorization: Bearer $TOKEN" --json '{"html": "<h1>Hello</h1>"}' \\
    http://127.0.0.1:3000/v1/pdf -o hello.pdf

The logs are in ${cluster.folder}/logs. Ctrl-C ends the cluster and removes it.`);
await interrupted;
