/** The headers of an answer, and what each says. */
export const ANSWER_HEADERS = {
  'X-Render-Id': "Names the render in the logs. It is the request's `X-Request-Id`, if that has one.",
  'X-Render-Status': 'What the origin answered; 200 for inline content.',
  'X-Render-Url': 'Where the page ended, after redirects.',
  'X-Render-Timed-Out': '`true` when the page was captured at its deadline, under `onTimeout: capture`.',
  'X-Render-Refused': 'Each `host:port` that the egress guard refused to the page, separated by commas.',
  'X-Render-Failed-Count': 'How many resources failed to load, or answered 400 or more.',
  'X-Render-Failed': 'The URLs of those resources, as many as fit in 2 KB, separated by a comma and a space.',
  'Server-Timing': 'Milliseconds spent in `queue`, `load` and `capture`.',
} as const;

export type AnswerHeader = keyof typeof ANSWER_HEADERS;
