// The pages of the benchmark. Each shows the number of its render, as text and as the colour of its top left corner.
import { PNG } from 'pngjs';

export function picture(width, height) {
  const png = new PNG({ width, height });
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const inRing = Math.abs(Math.hypot(x - height / 2, y - height / 2) - height / 3) < height / 10;
      png.data.set(inRing ? [255, 255, 255, 255] : [30, 60 + (x * 120) / width, 200, 255], (y * width + x) * 4);
    }
  }
  return PNG.sync.write(png);
}

export const LOGO = picture(240, 80);
const LOGO_URL = `data:image/png;base64,${LOGO.toString('base64')}`;

export const colourOf = (id) => [(id >> 16) & 255, (id >> 8) & 255, id & 255];
const corner = (id) =>
  `<div style="position:absolute;top:0;left:0;width:8px;height:8px;background:rgb(${colourOf(id)})"></div>`;
const range = (count, each) => Array.from({ length: count }, (_, index) => each(index)).join('');
const head = (style) =>
  `<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Page</title><style>${style}</style></head>`;

const PRINT_STYLE = `body{font:14px/1.4 'Liberation Sans',sans-serif;color:#222}header{display:flex;justify-content:space-between}
table{width:100%;border-collapse:collapse}th{background:#eef;text-align:left}td,th{padding:6px;border-bottom:1px solid #ccd}
td:nth-child(n+3){text-align:right}`;

const table = (rows, id) =>
  `<table><thead><tr><th>No.</th><th>Item</th><th>Hours</th><th>Amount</th></tr></thead><tbody>${range(
    rows,
    (row) =>
      `<tr><td>${row + 1}</td><td>Consulting, week ${(row + id) % 52}</td><td>${(row * 7) % 40}</td><td>${(row * 83.5 + id).toFixed(2)}</td></tr>`,
  )}</tbody></table>`;

export const invoice = (id, { logo = LOGO_URL, end = `<p>Reference R${id}R</p>` } = {}) => `${head(PRINT_STYLE)}<body>
<header><img src="${logo}" width="120" height="40" alt=""><h1>Invoice ${id}</h1></header>
<p>Example Trading Ltd<br>12 Harbour Road<br>Portsmouth</p>${table(12, id)}<p><b>Payable within 30 days.</b></p>${end}</body></html>`;

export const chartInvoice = (id) =>
  invoice(id, {
    end: `<canvas width="600" height="180"></canvas><p id="reference"></p><script>
const pen = document.querySelector('canvas').getContext('2d');
for (let month = 0; month < 12; month++) {
  const height = 20 + ((month * 37 + ${id}) % 130);
  pen.fillStyle = '#36c';
  pen.fillRect(month * 50, 160 - height, 36, height);
  pen.fillStyle = '#222';
  pen.fillText(month + 1, month * 50 + 12, 175);
}
reference.textContent = 'Reference R' + ${id} + 'R';
</script>`,
  });

export const report = (id) => `${head(PRINT_STYLE)}<body><h1>Report R${id}R</h1>${table(2000, id)}</body></html>`;

export const card = (
  id,
  background = '#14213d',
) => `${head(`body{margin:0;box-sizing:border-box;height:630px;padding:72px;background:${background};
color:#fff;font:32px 'Liberation Sans',sans-serif}h1{font-size:72px;margin:48px 0}span{padding:12px 28px;border-radius:32px;background:#fca311}`)}
<body>${corner(id)}<img src="${LOGO_URL}" alt=""><h1>What we learnt from render number ${id}</h1><span>Engineering</span></body></html>`;

export const article = (id) =>
  `${head("body{font:16px/1.6 'Liberation Serif',serif;columns:2}img{width:100%}")}<body><h1>Article R${id}R</h1>${range(
    8,
    (section) =>
      `<h2>Part ${section}</h2><img src="/photo.png?${section}" alt=""><p>${range(14, (line) => `Sentence ${line} says a little about <em>part ${section}</em>. `)}</p>`,
  )}</body></html>`;

export const APP = {
  page: '<!doctype html><meta charset="utf-8"><title>Shop</title><link rel="stylesheet" href="/app.css"><div id="root"></div><script src="/app.js"></script>',
  style: `body{margin:0;font:15px 'Liberation Sans',sans-serif}main{display:grid;grid-template-columns:repeat(5,1fr);gap:12px;padding:16px}
article{border:1px solid #ccd;border-radius:8px;padding:12px}${range(300, (rule) => `.unused-${rule}{margin:${rule}px}`)}`,
  // The functions that are never called stand for the rest of a 60 kB bundle.
  script: `${range(800, (name) => `function view${name}(p){return ['div',{id:p.id+${name}},p.children.map(String)]}`)}
const element = (tag, ...children) => { const node = document.createElement(tag); node.append(...children); return node };
window.prerenderReady = false;
window.done = fetch('/products' + location.search).then((answer) => answer.json()).then(({ reference, corner, products }) => {
  const cards = products.map(({ name, price }) => element('article', element('h3', name), element('p', price), element('button', 'Buy')));
  root.append(element('h1', reference), element('main', ...cards));
  root.insertAdjacentHTML('beforeend', corner);
  window.prerenderReady = true;
});`,
  data: (id) => ({
    reference: `R${id}R`,
    corner: corner(id),
    products: Array.from({ length: 40 }, (_, index) => ({
      name: `Product ${index}`,
      price: `${(index * 13 + id) % 500}.00`,
    })),
  }),
};
