// renderpool against itself: start-up, restarts, interfaces, and the curve behind the sizing defaults.
import { FormData, request } from 'undici';
import { poolSpec } from '../api/pool/spec.ts';
import { AUTHORIZATION, startPod, untilSlots } from '../test/support/pods.ts';
import { percentile } from './figures.ts';
import { bodyOf, fieldsOf, postJson, renderpool } from './renders/contenders.ts';
import { invoice, LOGO } from './renders/documents.ts';
import { checkOutputs, compare, printResults, runRound } from './renders/measure.ts';
import { startBenchOrigin, WORK } from './renders/work.ts';

const ROUNDS = { rounds: 5, seconds: 2 };
/** On loopback a render never waits, and slots past one a core gain nothing. A real origin takes its time. */
const DISTANT = {
  ...WORK['app-html'],
  title: 'App on an origin that takes 100 ms, URL to HTML',
  url: (id, port) => `http://127.0.0.1:${port}/distant?${id}`,
};
const workNamed = (name) => ({ name, ...{ ...WORK, distant: DISTANT }[name] });

await using origin = await startBenchOrigin();

/** The default server, called in another way. */
const calledBy = (render) => async (port) => {
  const server = await renderpool()(port);
  return { ...server, render: (work, id) => bodyOf(render(`${server.url}/v1/${work.kind}`, work, id)) };
};

function upload(url, files) {
  const body = new FormData();
  for (const [name, content] of Object.entries(files)) body.append('files', new Blob([content]), name);
  return request(url, { method: 'POST', body });
}

/** Its memory is the worker's alone. */
async function throughGateway(port) {
  const pods = new AsyncDisposableStack();
  const worker = pods.use(await startPod('worker', { sizing: { slots: 4 }, egress: { allow: [`127.0.0.1:${port}`] } }));
  const gateway = pods.use(await startPod('gateway'));
  gateway.list([worker]);
  await untilSlots(gateway, 4);
  const render = (work, id) => postJson(gateway.origin, work.kind, fieldsOf(work, id, port), AUTHORIZATION);
  return { pid: worker.child.pid, render, [Symbol.asyncDispose]: () => pods.disposeAsync() };
}

const PARTS = {
  async start() {
    const times = [];
    for (let round = 0; round < 7; round++) {
      await using server = await renderpool()(origin.port);
      times.push(Math.round(server.readyMs));
    }
    console.log(
      `\nFrom process start to /readyz: median ${percentile(times, 0.5)} ms, at most ${Math.max(...times)} ms.`,
    );
  },

  async restart() {
    for (const work of [workNamed('invoice'), workNamed('chart')]) {
      await using server = await renderpool()(origin.port);
      const { afterCount } = poolSpec.parse({}).browser.restart;
      const renders = [];
      while (renders.length < 3.5 * afterCount) renders.push(...(await runRound(server, work, 10)).renders);
      checkOutputs('renderpool', work, { renders });
      renders.sort((a, b) => a.start - b.start);
      // The successor is launched two seconds ahead, and its tabs are cold for a moment after.
      const switches = renders.filter((_, index) => index > 0 && index % afterCount === 0).map(({ start }) => start);
      const isAcross = ({ start }) => switches.some((time) => start > time - 2000 && start < time + 1000);
      const { true: across, false: steady } = Object.groupBy(renders.slice(afterCount / 4), isAcross);
      const [p99Across, p99Steady] = [across, steady].map((some) =>
        percentile(
          some.map(({ latency }) => latency),
          0.99,
        ),
      );
      console.log(
        `\n${work.title}: p99 ${Math.round(p99Across)} ms across ${switches.length} restarts (${across.length} renders), ` +
          `${Math.round(p99Steady)} ms otherwise (${steady.length}): ${(p99Across / p99Steady).toFixed(2)}x.`,
      );
    }
  },

  async interfaces() {
    const inline = {
      JSON: renderpool(),
      multipart: calledBy((url, work, id) => upload(url, { 'index.html': work.html(id) })),
      'multipart, the logo as a file': calledBy((url, _, id) =>
        upload(url, { 'index.html': invoice(id, { logo: 'logo.png' }), 'logo.png': LOGO }),
      ),
      'JSON through a gateway': throughGateway,
      'JSON, isolation: Context': renderpool({ browser: { isolation: 'Context' } }),
    };
    printResults(WORK.invoice.title, await compare(workNamed('invoice'), inline, origin.port, ROUNDS));
    const byUrl = {
      JSON: renderpool(),
      GET: calledBy((url, work, id) => request(url, { query: { url: work.url(id, origin.port) } })),
      'JSON through a gateway': throughGateway,
    };
    printResults(WORK['app-html'].title, await compare(workNamed('app-html'), byUrl, origin.port, ROUNDS));
  },

  async sizing() {
    const shapes = [
      [1, 1],
      [2, 2],
      [3, 3],
      [4, 4],
      [4, 2],
      [4, 1],
      [8, 8],
      [8, 4],
    ];
    const pools = shapes.map(([slots, tabsPerBrowser]) => [
      `slots: ${slots}, tabsPerBrowser: ${tabsPerBrowser}`,
      renderpool({ sizing: { slots }, browser: { tabsPerBrowser } }),
    ]);
    for (const name of ['invoice', 'app-png', 'distant']) {
      const work = { ...workNamed(name), clients: 8 };
      printResults(`${work.title}, 8 clients`, await compare(work, Object.fromEntries(pools), origin.port, ROUNDS));
    }
  },
};

const asked = process.argv.slice(2);
for (const part of asked.length > 0 ? asked : Object.keys(PARTS)) await PARTS[part]();
