import { randomBytes } from 'node:crypto';
import { PNG } from 'pngjs';

export function readImage(png) {
  const { width, height, data } = PNG.sync.read(png);
  const pixel = (x, y) => [...data.subarray((y * width + x) * 4, (y * width + x) * 4 + 4)];
  return { width, height, data, pixel };
}

export function solidPng([red, green, blue], width = 8, height = 8) {
  const png = new PNG({ width, height });
  for (let offset = 0; offset < png.data.length; offset += 4) png.data.set([red, green, blue, 255], offset);
  return PNG.sync.write(png);
}

/** Three bytes to a pixel, in a PNG and in a PDF, since nothing can compress it. */
export function noisePng(side) {
  const data = randomBytes(side * side * 3);
  return PNG.sync.write(
    { width: side, height: side, data },
    { colorType: 2, inputColorType: 2, inputHasAlpha: false, filterType: 0 },
  );
}
