import type { RenderRequest } from '../../api/render/request.ts';
import { pageBox, printableArea } from '../capture/page-box.ts';
import type { Overrides } from '../tab/emulation.ts';
import type { Plan } from './plan.ts';
import { HIDING_WINDOW } from './print-only.ts';

const DEFAULT_VIEWPORT = { width: 1280, height: 720 };

export function viewportOf({ kind, options }: RenderRequest): NonNullable<RenderRequest['options']['viewport']> {
  // Scripts size charts from the window, so for a PDF it has the size that they will be printed in.
  const size = kind === 'pdf' ? printableArea(pageBox(options), options.scale) : DEFAULT_VIEWPORT;
  return options.viewport ?? { ...size, deviceScaleFactor: 1, mobile: false };
}

export function overridesFor(request: RenderRequest, plan: Plan, browserAgent: string): Overrides {
  const { kind, options } = request;
  const viewport = viewportOf(request);
  const features = {
    ...options.mediaFeatures,
    ...(options.colorScheme && { 'prefers-color-scheme': options.colorScheme }),
  };
  const userAgent = (options.userAgent ?? browserAgent) + (kind === 'html' && options.prerender ? ' Prerender' : '');
  const asBrowser = userAgent === browserAgent && !options.locale;
  const media = options.media ?? (kind === 'pdf' ? 'print' : '');
  const transparent = kind === 'screenshot' && options.transparent && options.type !== 'jpeg';
  return {
    'Emulation.setDeviceMetricsOverride': {
      ...viewport,
      ...(plan.isHiddenUntilPrinted && HIDING_WINDOW),
      screenWidth: viewport.width,
      screenHeight: viewport.height,
    },
    'Emulation.setTouchEmulationEnabled': { enabled: viewport.mobile },
    'Emulation.setEmulatedMedia': {
      // From the start, so that fonts and images that only print styles use are loaded with the rest.
      media: plan.isHiddenUntilPrinted ? '' : media,
      features: Object.entries(features).map(([name, value]) => ({ name, value })),
    },
    'Emulation.setUserAgentOverride': asBrowser ? { userAgent: '' } : { userAgent, acceptLanguage: options.locale },
    'Emulation.setLocaleOverride': { locale: options.locale },
    'Emulation.setTimezoneOverride': { timezoneId: options.timezone ?? '' },
    'Emulation.setDefaultBackgroundColorOverride': transparent ? { color: { r: 0, g: 0, b: 0, a: 0 } } : {},
    'Emulation.setScriptExecutionDisabled': { value: !options.javascript },
  };
}
