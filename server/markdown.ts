// Imported only when it is first needed, to keep it out of start-up.
import MarkdownIt from 'markdown-it';
import { convertOffThread } from './off-thread.ts';

const STYLESHEET = `
body { margin: 0 auto; max-width: 46em; color: #1f2328; overflow-wrap: break-word;
  font: 11pt/1.55 "Noto Sans", "Liberation Sans", Helvetica, Arial, sans-serif }
@media screen { body { padding: 1.5em 2em; font-size: 16px } }
@media print { body { padding: 0 8mm } }
h1, h2, h3, h4, h5, h6 { margin: 1.4em 0 .5em; line-height: 1.25; break-after: avoid }
h1, h2 { padding-bottom: .25em; border-bottom: 1px solid #d1d9e0 }
body > :first-child { margin-top: 0 }
a { color: #0b5cc4 }
img { max-width: 100% }
code, pre { font-family: "Noto Sans Mono", "DejaVu Sans Mono", "Liberation Mono", monospace; border-radius: 4px }
code { padding: .1em .3em; font-size: .88em; background: #f0f2f4 }
pre { padding: .8em 1em; background: #f6f8fa; white-space: pre-wrap; line-height: 1.4 }
pre code { padding: 0; background: none }
blockquote { margin: 1em 0; padding: 0 1em; border-left: .25em solid #d1d9e0; color: #59636e }
table { margin: 1em 0; border-collapse: collapse }
th, td { padding: .35em .8em; border: 1px solid #d1d9e0 }
th { background: #f6f8fa; text-align: start }
tr, img { break-inside: avoid }
hr { margin: 1.5em 0; border: 0; border-top: 1px solid #d1d9e0 }
`;

/** The metadata block that site generators and note apps put first. Markdown would read it as a rule and a heading. */
const FRONT_MATTER = /^---\r?\n[\w-]+:.*\r?\n(?:.*\r?\n){0,200}?---(?:\r?\n|$)/;

const markdown = new MarkdownIt({ html: true, linkify: true });

/** CommonMark with tables, strike-through and bare links, as an HTML fragment. */
export function markdownToFragment(text: string): string {
  return markdown.render(text.replace(/^\uFEFF/, '').replace(FRONT_MATTER, ''));
}

export async function markdownToDocument(text: string): Promise<string> {
  const fragment = await convertOffThread(import.meta.url, markdownToFragment, text);
  // The heading is escaped HTML already, so without its tags it is fit for a title.
  const heading = /<h1[^<>]{0,500}>(.{0,500}?)<\/h1>/.exec(fragment)?.[1] ?? '';
  const title = heading.replace(/<[^>]*>?/g, '') || 'Document';
  return `<!doctype html>\n<meta charset="utf-8">\n<title>${title}</title>\n<style>${STYLESHEET}</style>\n<body dir="auto">\n${fragment}`;
}
