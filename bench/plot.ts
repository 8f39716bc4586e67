// The docs' charts, as SVG text. They have a background of their own, so they read on dark pages too.

export interface Series {
  name: string;
  points: (readonly [x: number, y: number])[];
  /** Holds each value until the next, as a count does. */
  stepped?: boolean;
}

export interface Panel {
  /** What the vertical axis measures. */
  title: string;
  series: Series[];
}

export interface BarGroup {
  label: string;
  /** By the name that the legend shows. A name has the same colour in every group. */
  values: Record<string, number>;
}

const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#777777'];
const WIDTH = 760;
const RIGHT = WIDTH - 24;
const PANEL = { left: 56, height: 130, heading: 44 };
const BAR = { left: 220, height: 14, gap: 14, top: 64 };

/** Panels of lines, one above the other, that share a horizontal axis. Both axes start at zero. */
export function lineChart(xTitle: string, panels: Panel[]): string {
  const lastX = Math.max(...panels.flatMap(({ series }) => series.flatMap(({ points }) => points.map(([x]) => x))));
  const toX = (x: number): number => round(PANEL.left + (x / lastX) * (RIGHT - PANEL.left));
  const bottom = panels.length * (PANEL.height + PANEL.heading);
  return svg(bottom + 48, [
    ...panels.flatMap((panel, row) => drawPanel(panel, (row + 1) * (PANEL.height + PANEL.heading), toX)),
    ...ticks(lastX, 10)
      .filter((x) => x <= lastX)
      .map((x) => text(toX(x), bottom + 18, x, 'text-anchor="middle"')),
    text(toX(lastX / 2), bottom + 38, xTitle, 'text-anchor="middle"'),
  ]);
}

/** Groups of horizontal bars on one scale, each with its value and the unit. */
export function barChart(title: string, unit: string, groups: BarGroup[]): string {
  const names = [...new Set(groups.flatMap(({ values }) => Object.keys(values)))];
  const longest = Math.max(...groups.flatMap(({ values }) => Object.values(values)));
  const shapes = [text(16, 24, title, 'font-weight="bold"'), legend(names, 46)];
  let y = BAR.top;
  for (const { label, values } of groups) {
    shapes.push(text(BAR.left - 8, y + 11, label, 'text-anchor="end"'));
    for (const [name, value] of Object.entries(values)) {
      const width = round((value / longest) * (RIGHT - BAR.left - 40));
      const fill = colour(names.indexOf(name));
      shapes.push(`<rect x="${BAR.left}" y="${y}" width="${width}" height="${BAR.height - 2}" fill="${fill}"/>`);
      shapes.push(text(BAR.left + width + 4, y + 11, `${round(value)}${unit}`));
      y += BAR.height;
    }
    y += BAR.gap;
  }
  return svg(y, shapes);
}

function drawPanel({ title, series }: Panel, bottom: number, toX: (x: number) => number): string[] {
  const levels = ticks(Math.max(...series.flatMap(({ points }) => points.map(([, y]) => y))) || 1, 4);
  const toY = (y: number): number => round(bottom - (y / Math.max(...levels)) * PANEL.height);
  const headingY = bottom - PANEL.height - 12;
  return [
    text(PANEL.left, headingY, title, 'font-weight="bold"'),
    legend(
      series.map(({ name }) => name),
      headingY,
    ),
    ...levels.map((y) => `<path d="M${PANEL.left} ${toY(y)}H${RIGHT}" stroke="#e3e3e3"/>`),
    ...levels.map((y) => text(PANEL.left - 6, toY(y) + 4, y, 'text-anchor="end"')),
    ...series.map(({ points, stepped }, index) => {
      const moves = points.map(([x, y], at) =>
        at > 0 && stepped ? `H${toX(x)}V${toY(y)}` : `${at > 0 ? 'L' : 'M'}${toX(x)} ${toY(y)}`,
      );
      return `<path d="${moves.join('')}" fill="none" stroke="${colour(index)}" stroke-width="1.8"/>`;
    }),
  ];
}

/** Round numbers from zero to `top` or just past it, in at most `most` steps. */
function ticks(top: number, most: number): number[] {
  const magnitude = 10 ** Math.floor(Math.log10(top / most));
  const step = magnitude * ([1, 2, 5].find((factor) => top / (factor * magnitude) <= most) ?? 10);
  return Array.from({ length: Math.ceil(top / step) + 1 }, (_, index) => Number((index * step).toPrecision(6)));
}

function legend(names: string[], y: number): string {
  const entries = names.map((name, index) => `<tspan dx="14" fill="${colour(index)}">■ </tspan>${escaped(name)}`);
  return `<text x="${RIGHT}" y="${y}" text-anchor="end">${entries.join('')}</text>`;
}

function svg(height: number, shapes: string[]): string {
  const style = 'font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#222"';
  const opening = `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" viewBox="0 0 ${WIDTH} ${height}" ${style}>`;
  return [opening, '<rect width="100%" height="100%" fill="#fff"/>', ...shapes, '</svg>\n'].join('\n');
}

function text(x: number, y: number, content: string | number, attributes = ''): string {
  return `<text x="${x}" y="${y}" ${attributes}>${escaped(`${content}`)}</text>`;
}

function escaped(content: string): string {
  return content.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
}

function colour(index: number): string | undefined {
  return COLOURS[index % COLOURS.length];
}

function round(value: number): number {
  return Math.round(value * 10) / 10;
}
