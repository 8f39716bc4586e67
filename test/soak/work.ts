// The renders of the soak. Each carries its number, and its output must show that number and no other.
import { readImage } from '../support/image.ts';
import { reply, startOrigin } from '../support/origin.ts';
import { pdfText } from '../support/pdf.ts';
import { formOf } from '../support/stub-servers.ts';

const markersIn = (text) => [...new Set(text.match(/marker-\d+/g))].join();
const colourOf = (number) => `#${number.toString(16).padStart(6, '0')}`;

const inPdf = (body) => markersIn(pdfText(body));
const inHtml = (body) => markersIn(body.toString());
const inImage = (body) => `marker-${Buffer.from(readImage(body).pixel(10, 10)).readUIntBE(0, 3)}`;

/** Shows its own marker, which it fetches, beside whatever an earlier render left in storage. */
const APP = `<body><script>
  fetch('/data' + location.search).then((response) => response.text()).then((marker) => {
    document.body.append(marker, ' ', localStorage.last ?? '', ' ', document.cookie);
    localStorage.last = document.cookie = 'last=' + marker;
  });
</script>`;

export function startSite() {
  const data = (request, response) => reply(`marker-${request.url.split('?')[1]}`)(request, response);
  return startOrigin({ '/app': APP, '/data': data });
}

const rows = '<tr><td>Item<td>1.00'.repeat(20);
const viewport = { width: 320, height: 200 };

export const WORK = [
  { kind: 'pdf', read: inPdf, fields: (number) => ({ html: `<h1>marker-${number}</h1><table>${rows}</table>` }) },
  { kind: 'pdf', read: inPdf, fields: (number) => ({ markdown: `# marker-${number}`, priority: 'batch' }) },
  { kind: 'pdf', read: inPdf, fields: (number, site) => ({ url: `${site}/app?${number}` }) },
  { kind: 'html', read: inHtml, fields: (number, site) => ({ url: `${site}/app?${number}` }) },
  {
    kind: 'html',
    read: inHtml,
    fields: (number) => ({ html: `<script>document.write('marker-' + ${number})</script>` }),
  },
  {
    kind: 'screenshot',
    read: inImage,
    fields: (number) => ({ html: `<body bgcolor="${colourOf(number)}">`, viewport }),
  },
  {
    kind: 'screenshot',
    read: inImage,
    fields: (number) =>
      formOf(
        ['files', '<link rel="stylesheet" href="css/page.css">', 'index.html'],
        ['files', `html { background: ${colourOf(number)} }`, 'css/page.css'],
        ['options', JSON.stringify({ viewport })],
      ),
  },
];
