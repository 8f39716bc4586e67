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
