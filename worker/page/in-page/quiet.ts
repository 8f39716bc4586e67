import type { Monitor } from './monitor.ts';

/** Whether the page had nothing under way. If it had, this waits a little before it says so. */
export async function whenQuiet(scripted: boolean): Promise<boolean> {
  for (const image of document.querySelectorAll<HTMLImageElement>('img[loading=lazy i]')) image.loading = 'eager';
  // Fonts and background images are asked for only by a layout.
  document.documentElement?.getBoundingClientRect();
  if (document.fonts.status === 'loading') await document.fonts.ready;
  const monitor: Monitor | undefined = Reflect.get(window, Symbol.for('renderpool'));
  if (!scripted || !monitor) return true;
  if (monitor.wantsFrame) await monitor.nextFrame();
  await monitor.sleep(0);
  if (monitor.pending === 0) return true;
  await monitor.sleep(4);
  return false;
}
