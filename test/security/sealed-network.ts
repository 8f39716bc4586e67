// Run by addresses.test.ts inside a network namespace with no way out, where the private and link-local addresses
// below lead to this program's own listener. It renders, and prints what the listeners saw as JSON.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import puppeteer from 'puppeteer-core';
import { findChrome } from '../../worker/chrome/executable.ts';
import { startListener } from '../support/listener.ts';
import { startOrigin } from '../support/origin.ts';
import { startService } from '../support/service.ts';

if (!networkInterfaces().sealed0) throw new Error('This must run in the namespace that addresses.test.ts makes.');

const { hosts, names } = JSON.parse(process.argv[2]);
const listener = await startListener('::');
const guard = { resolver: async (host) => names[host] };
await using origin = await startOrigin();
await using closed = await startService({ egress: { allow: [`127.0.0.1:${origin.port}`] } }, { guard });
await using open = await startService({ egress: { allow: ['0.0.0.0/0', '::/0'] } }, { guard });

async function observe(service, fields) {
  listener.connections = 0;
  const { status } = await service.render('html', { timeout: '20s', ...fields });
  return { status, reached: listener.connections > 0 };
}

const addresses = {};
for (const host of hosts) {
  const fields = { url: `http://${host}:${listener.port}/` };
  const [refused, allowed] = [await observe(closed, fields), await observe(open, fields)];
  addresses[host] = { refused, allowed };
}

/** The kernel's count for the whole namespace, so a datagram to anywhere shows, DNS and multicast too. */
function datagramsSent() {
  const [, ipv4] = /^Udp: \d+ \d+ \d+ (\d+)/m.exec(readFileSync('/proc/net/snmp', 'utf8'))!;
  const [, ipv6] = /Udp6OutDatagrams\s+(\d+)/.exec(readFileSync('/proc/net/snmp6', 'utf8'))!;
  return Number(ipv4) + Number(ipv6);
}

async function tryUdp(port) {
  const peer = '10.77.0.1';
  new WebTransport(`https://${peer}:${port}/`).ready.catch(() => {});
  const urls = [`stun:${peer}:${port}`, `stun:private.test:${port}`, `turn:${peer}:${port}?transport=tcp`];
  const caller = new RTCPeerConnection({ iceServers: [{ urls, username: 'a', credential: 'b' }] });
  const callee = new RTCPeerConnection();
  caller.createDataChannel('data');
  await caller.setLocalDescription();
  await callee.setRemoteDescription(caller.localDescription);
  await caller.setRemoteDescription(await callee.createAnswer());
  for (const host of [peer, '1f4712db-ea17-4bcf-a596-105139dfd8bf.local']) {
    await caller.addIceCandidate({ sdpMid: '0', candidate: `candidate:1 1 udp 1 ${host} ${port} typ host` });
  }
  globalThis.caller = caller;
}

origin.routes['/'] = `<link rel="dns-prefetch" href="//private.test"><script>(${tryUdp})(${listener.port})</script>`;
// Nothing marks the moment at which Chrome has not sent a datagram, so the page stays for a while.
const udpPage = { url: origin.url, waitFor: { expression: 'globalThis.caller', delay: '1s' } };
const relay = { refused: await observe(closed, udpPage), allowed: await observe(open, udpPage) };
const guardedDatagrams = datagramsSent();

await using stunServer = createSocket('udp4').bind(listener.port);
await using bareChrome = await puppeteer.launch({
  executablePath: findChrome(undefined),
  headless: 'shell',
  pipe: true,
  args: ['--no-sandbox'],
});
const arrival = once(stunServer, 'message').then(() => true);
await (await bareChrome.newPage()).goto(origin.url);
const bareChromeReached = await Promise.race([arrival, sleep(20_000, false, { ref: false })]);

listener.close();
console.log(JSON.stringify({ addresses, relay, guardedDatagrams, bareChromeReached }));
