// The prerender server, with its waits as short as they go: node prerender.js PORT CHROME DEBUGGING_PORT
import prerender from 'prerender';
import { PEER_FLAGS } from './flags.js';

const [port, chromeLocation, browserDebuggingPort] = process.argv.slice(2);
const margin = 1 / 2.54;

prerender({
  host: '127.0.0.1',
  port: Number(port),
  chromeLocation,
  browserDebuggingPort,
  chromeFlags: [...PEER_FLAGS, `--remote-debugging-port=${browserDebuggingPort}`, 'about:blank'],
  waitAfterLastRequest: 1,
  pageDoneCheckInterval: 10,
  pdfOptions: {
    printBackground: true,
    paperWidth: 8.27,
    paperHeight: 11.69,
    marginTop: margin,
    marginRight: margin,
    marginBottom: margin,
    marginLeft: margin,
  },
}).start();
