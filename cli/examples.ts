function examples(...commands: string[]): string {
  return `\nExamples:\n${commands.map((command) => `  ${command}`).join('\n')}`;
}

/** The end of each command's help. */
export const EXAMPLES = {
  renderpool: examples(
    'renderpool pdf report.html -o report.pdf',
    'renderpool screenshot https://example.com --full-page',
    'renderpool pdf invoices/*.html -o out/ --server https://render.example.com',
    'renderpool serve --port 3000',
  ),
  pdf: examples(
    'renderpool pdf report.html -o report.pdf',
    'renderpool pdf https://example.com --format letter --landscape --margin 2cm',
    `renderpool pdf notes.md --footer 'Page <span class="pageNumber"></span>'`,
    'renderpool pdf invoices/*.html -o out/ --server https://render.example.com',
    'renderpool pdf < report.html > report.pdf',
  ),
  screenshot: examples(
    'renderpool screenshot https://example.com --full-page',
    'renderpool screenshot card.html --viewport-width 1200 --viewport-height 630 -o card.jpg',
    "renderpool screenshot http://localhost:5173 --allow localhost:5173 --selector '#chart'",
  ),
  html: examples(
    'renderpool html https://example.com -o -',
    "renderpool html app.html --wait-for-selector '#loaded' --strip-scripts -o static.html",
  ),
  serve: examples(
    'renderpool serve',
    'renderpool serve -f pool.yaml --port 3100 --allow localhost:5173',
    'RENDERPOOL_TOKEN=$(cat token) renderpool serve --host 0.0.0.0',
  ),
} as const;
