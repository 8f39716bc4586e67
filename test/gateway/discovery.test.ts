import { expect, test } from '@jest/globals';
import { STOPPED_LABEL } from '../../api/pool/pods.ts';
import { toRoster } from '../../gateway/discovery.ts';

const ports = [
  { name: 'admin', port: 9090 },
  { name: 'render', port: 3000 },
];
const pod = (name, address, ready = true) => ({ addresses: [address], conditions: { ready }, targetRef: { name } });

test('each ready pod is one worker, whatever the address families of its Service', () => {
  const slices = [
    { metadata: {}, addressType: 'IPv4', ports, endpoints: [pod('a', '192.0.2.1'), pod('b', '192.0.2.2', false)] },
    { metadata: {}, addressType: 'IPv6', ports, endpoints: [pod('a', '2001:db8::1'), pod('c', '2001:db8::3')] },
  ];
  expect(toRoster(slices)).toEqual({
    isStopped: false,
    endpoints: [
      { name: 'a', origin: 'http://192.0.2.1:3000' },
      { name: 'c', origin: 'http://[2001:db8::3]:3000' },
    ],
  });
});

test('the empty slice of a Service with no pods tells whether the pool was stopped', () => {
  const slice = {
    metadata: { labels: { [STOPPED_LABEL]: 'true' } },
    addressType: 'IPv4',
    ports: null,
    endpoints: null,
  };
  expect(toRoster([slice])).toEqual({ endpoints: [], isStopped: true });
});
