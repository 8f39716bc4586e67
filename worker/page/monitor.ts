// The monitor as one script. Its parts know each other by name, and may use nothing else from outside their bodies.
import { pageRules } from '../capture/in-page/page-rule.ts';
import * as backgroundWork from './in-page/background-work.ts';
import * as clock from './in-page/clock.ts';
import * as fastForward from './in-page/fast-forward.ts';
import * as fetches from './in-page/fetches.ts';
import * as hooks from './in-page/hooks.ts';
import * as monitor from './in-page/monitor.ts';
import * as observers from './in-page/observers.ts';
import * as presentation from './in-page/presentation.ts';
import * as scrollPass from './in-page/scroll-pass.ts';
import * as tasks from './in-page/tasks.ts';
import * as timers from './in-page/timers.ts';
import * as work from './in-page/work.ts';

const FILES = [
  backgroundWork,
  clock,
  fastForward,
  fetches,
  hooks,
  monitor,
  observers,
  presentation,
  scrollPass,
  tasks,
  timers,
  work,
];
const PARTS = [...FILES.flatMap(Object.values), pageRules];

/** Taken before the page runs, since pages use such names for their own things, as in `const URL = '/api'`. */
const BUILT_INS = `const { Boolean, Error, Event, Function, Map, Math, Number, Object, Promise, Proxy, Reflect, Request, Set,
  String, URL, getComputedStyle, reportError } = window;`;

export const MONITOR_SOURCE = `(() => {'use strict';\n${BUILT_INS}\n${PARTS.join('\n')}\n${monitor.installMonitor.name}()})()`;
