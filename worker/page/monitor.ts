// The monitor as one script. Its parts know each other by name, and may use nothing else from outside their bodies.
import { followConversations, followEvents, followPromises } from './in-page/background-work.ts';
import { Clock } from './in-page/clock.ts';
import { FastForward } from './in-page/fast-forward.ts';
import { Fetches } from './in-page/fetches.ts';
import { afterCall } from './in-page/hooks.ts';
import { installMonitor, Monitor } from './in-page/monitor.ts';
import { Observers } from './in-page/observers.ts';
import { finishAnimations, hasFontsLoading, loadLazyElements, revealSkipped } from './in-page/presentation.ts';
import { ScrollPass } from './in-page/scroll-pass.ts';
import { Tasks } from './in-page/tasks.ts';
import { Timers } from './in-page/timers.ts';
import { Work } from './in-page/work.ts';

const PARTS = [
  ...[afterCall, Tasks, Clock, Work, Timers, FastForward, Fetches, Observers, ScrollPass, Monitor],
  ...[
    followPromises,
    followEvents,
    followConversations,
    loadLazyElements,
    revealSkipped,
    finishAnimations,
    hasFontsLoading,
  ],
];

export const MONITOR_SOURCE = `(() => {'use strict';\n${PARTS.join('\n')}\n(${installMonitor})()})()`;
