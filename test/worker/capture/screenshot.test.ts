import { describe, expect, test } from '@jest/globals';
import { readImage } from '../../support/image.ts';
import { pdfInfo, pdfPage } from '../../support/pdf.ts';
import { RED, useStudio, WHITE } from '../page/studio.ts';

const studio = useStudio({ sizing: { slots: 3 } });

const shoot = async (fields) => readImage((await studio.render('screenshot', fields)).body);
const bare = (body) => `<!doctype html><body style="margin: 0">${body}`;
const gap = (height) => `<div style="height: ${height}px"></div>`;
const RED_BOX = '<div id="box" style="width: 60px; height: 40px; background: red"></div>';

test.each([
  [{}, [1280, 720]],
  [{ viewport: { width: 300, height: 200, deviceScaleFactor: 2 } }, [600, 400]],
  [{ fullPage: true }, [1280, 2040]],
  [{ selector: '#box' }, [60, 40]],
  [{ selector: '#box', viewport: { deviceScaleFactor: 2 } }, [120, 80]],
  [{ clip: { y: 2010, width: 20, height: 30 } }, [20, 30]],
])('%j gives an image of %j', async (options, size) => {
  const { width, height, pixel } = await shoot({ html: bare(gap(2000) + RED_BOX), ...options });
  expect([width, height]).toEqual(size);
  expect(pixel(0, height - 1)).toEqual(options.fullPage || options.selector || options.clip ? RED : WHITE);
});

test.each([
  ['JPG', 'image/jpeg', 'JFIF'],
  ['webp', 'image/webp', 'WEBP'],
])('type %s gives %s, which is smaller at a lower quality', async (type, contentType, mark) => {
  const take = (quality) =>
    studio.render('screenshot', { html: 'Text '.repeat(300), type, quality, viewport: { width: 300, height: 300 } });
  const [usual, low] = [await take(), await take(10)];
  expect([usual.headers.get('content-type'), usual.body.subarray(0, 16).includes(mark)]).toEqual([contentType, true]);
  expect(low.body.length).toBeLessThan(usual.body.length * 0.8);
});

test('transparent leaves out the white, for that render only', async () => {
  expect((await shoot({ html: '', transparent: true })).pixel(5, 5)).toEqual([0, 0, 0, 0]);
  expect((await shoot({ html: '' })).pixel(5, 5)).toEqual(WHITE);
});

test('a page 40,000 pixels tall is right to the last row, with nothing repeated', async () => {
  const stripe = (index) => `<div style="height: 200px; background: rgb(${index} 0 0)"></div>`;
  const fixed = '<div style="position: fixed; top: 0; right: 0; width: 50px; height: 50px; background: blue"></div>';
  const html = bare(Array.from({ length: 200 }, (_, index) => stripe(index)).join('') + fixed);
  const { height, pixel } = await shoot({ html, fullPage: true, viewport: { width: 200 } });
  const wrongRows = Array.from({ length: height }, (_, y) => y).filter(
    (y) => pixel(190, y)[0] !== Math.floor(y / 200) || pixel(190, y)[2] > 0 !== y < 50,
  );
  expect([height, wrongRows.length]).toEqual([40_000, 0]);
});

test.each([
  ['webp', 20_000, /16383/],
  ['jpeg', 70_000, /65500/],
  ['png', 1_000_000, /limit/],
])('a %s that would be %d pixels tall is refused with the limit', async (type, height, detail) => {
  const problem = await studio.refusal('screenshot', { html: gap(height), fullPage: true, type });
  expect(problem).toMatchObject({ code: 'too_large', detail: expect.stringMatching(detail) });
});

test('a section as tall as the window stays so in a full-page screenshot', async () => {
  const { height, pixel } = await shoot({ html: bare(`<div style="height: 100vh"></div>${RED_BOX}`), fullPage: true });
  expect([height, pixel(5, 719), pixel(5, 720)]).toEqual([760, WHITE, RED]);
});

test('a fade-in is over, and an endless spinner does not hold the page', async () => {
  const css =
    '@keyframes in { from { opacity: 0 } } #box { animation: in 3s 1s both } body::after { content: "."; animation: in 1s infinite }';
  expect((await shoot({ html: bare(`<style>${css}</style>${RED_BOX}`) })).pixel(5, 5)).toEqual(RED);
});

describe('far down the page, the PDF and the full-page screenshot both have', () => {
  const IMAGE = 'width="60" height="40" style="display: block"';
  const inView = 'box.getBoundingClientRect().top < innerHeight';

  test.each([
    ['a lazy image', `<img loading="lazy" src="/red.png" ${IMAGE}>`],
    ['a lazy frame', `<iframe loading="lazy" srcdoc="<body bgcolor=red>" frameborder="0" ${IMAGE}></iframe>`],
    [
      'a lazy image in a shadow root',
      `<div id="box"></div><script>box.attachShadow({ mode: 'closed' }).innerHTML = '<img loading="lazy" src="/red.png" ${IMAGE}>'</script>`,
    ],
    [
      'an image that an observer loads',
      `<img id="box" ${IMAGE}><script>new IntersectionObserver(([entry]) => { if (entry.isIntersecting) box.src = '/red.png' }).observe(box)</script>`,
    ],
    [
      'a box that is shown only while in view',
      `${RED_BOX}<script>new IntersectionObserver(([entry]) => { box.style.opacity = +entry.isIntersecting }, { threshold: 1 }).observe(box)</script>`,
    ],
    [
      'an image that a debounced scroll handler loads',
      `<img id="box" ${IMAGE}><script>let id; addEventListener('scroll', () => { clearTimeout(id); id = setTimeout(() => { if (${inView}) box.src = '/red.png' }, 100) })</script>`,
    ],
    ['content that is skipped while out of view', `<div style="content-visibility: auto">${RED_BOX}</div>`],
  ])('%s', async (_what, html) => {
    const url = studio.serve(bare(`<div style="height: 5000px; break-after: page"></div>${html}`));
    expect((await shoot({ url, fullPage: true, viewport: { width: 100 } })).pixel(30, 5020)).toEqual(RED);
    const { body } = await studio.render('pdf', { url, margin: 0 });
    expect(pdfPage(body, pdfInfo(body).pages).pixel(30, 20)).toEqual(RED);
  });
});

test('a frame of another site is drawn far down a full-page screenshot', async () => {
  const frame = `<iframe frameborder="0" src="${studio.serve('<body bgcolor="red">')}"></iframe>`;
  expect((await shoot({ html: bare(gap(3000) + frame), fullPage: true })).pixel(30, 3100)).toEqual(RED);
});

test('a tall frame of another site, with a border, has no seams', async () => {
  const style = 'height: 3000px; border: 5px solid; padding: 3px';
  const frame = `<iframe style="${style}" src="${studio.serve('<body bgcolor="red">')}"></iframe>`;
  const { pixel } = await shoot({ html: bare(frame), fullPage: true });
  const rows = Array.from({ length: 3000 }, (_, row) => 8 + row);
  expect(rows.filter((row) => `${pixel(30, row)}` !== `${RED}`)).toEqual([]);
});

test.each([
  ['all of a list that grows as it is scrolled', 5, 5],
  ['twenty more parts of a feed that never ends', Number.POSITIVE_INFINITY, 21],
])('a full-page screenshot has %s', async (_what, parts, shown) => {
  const script = `let parts = 1; new IntersectionObserver(([entry]) => {
    if (entry.isIntersecting && parts++ < ${parts}) setTimeout(() => end.insertAdjacentHTML('beforebegin', '${gap(1000)}'), 10);
  }).observe(end)`;
  const html = bare(`${gap(1000)}<div id="end" style="height: 10px"></div><script>${script}</script>`);
  expect((await shoot({ html, fullPage: true, viewport: { width: 20 } })).height).toBe(shown * 1000 + 10);
});

test('charts are drawn while every slot is busy', async () => {
  const starts = [
    'requestAnimationFrame(() => requestAnimationFrame(draw))',
    'new ResizeObserver(draw).observe(chart)',
    'new IntersectionObserver(() => requestAnimationFrame(draw)).observe(chart)',
  ];
  const chart = (start) =>
    bare(`<canvas id="chart"></canvas><script>const pen = chart.getContext('2d'); pen.fillStyle = 'red';
      const draw = (_, __, begun = Date.now()) => {
        const share = Math.min(1, (Date.now() - begun) / 1000);
        pen.fillRect(0, 0, 300 * share, 150);
        if (share < 1) requestAnimationFrame(() => draw(0, 0, begun));
      };
      ${start}</script>`);
  const images = await Promise.all(
    [...starts, ...starts].map((start) => shoot({ html: chart(start), viewport: { height: 150 } })),
  );
  expect(images.map(({ pixel }) => pixel(299, 100))).toEqual(Array(6).fill(RED));
});

test('WebGL is drawn', async () => {
  const script = `const gl = chart.getContext('webgl2'); gl.clearColor(1, 0, 0, 1); gl.clear(gl.COLOR_BUFFER_BIT)`;
  const html = bare(`<canvas id="chart"></canvas><script>${script}</script>`);
  expect((await shoot({ html })).pixel(100, 100)).toEqual(RED);
  expect(pdfPage((await studio.render('pdf', { html })).body).pixel(100, 100)).toEqual(RED);
});

test('an image of less than a pixel is refused', async () => {
  const viewport = { width: 1, height: 1, deviceScaleFactor: 0.1 };
  expect(await studio.refusal('screenshot', { html: '<p>x', viewport })).toMatchObject({
    status: 400,
    field: 'viewport',
  });
});
