/** Chrome's flags that close the routes around a context's proxy. */
export const EGRESS_FLAGS: readonly string[] = [
  // Chrome resolves nothing but the guard's address, so no DNS query carries data out. With the better-known
  // `~NOTFOUND`, a WebRTC candidate that ends in `.local` still sends a multicast query.
  '--host-resolver-rules=MAP * ^NOTFOUND, EXCLUDE 127.0.0.1',
  // A context that was given no gate, such as the default one, gets a proxy that does not exist.
  '--proxy-server=socks5://no-egress.invalid',
  '--proxy-bypass-list=<-loopback>',
  // UDP does not pass through the proxy.
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-quic',
];
