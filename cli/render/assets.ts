import { createReadStream } from 'node:fs';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { lookup } from 'mime-types';
import type { StoredFile } from '../../api/render/request.ts';
import { REFERENCE_FINDERS } from './references.ts';

const WEB_TYPE =
  /^(image|font|audio|video|model)\/|^text\/(html|css|javascript|plain|markdown|csv|tab-separated-values|vtt|xml)$|^application\/(.+\+)?(json|xml)$|^application\/(node|wasm|vnd\.ms-fontobject)$/;

/** References resolve as the browser resolves them, against an origin that stands for the page's. */
const PAGE = 'http://page.invalid';

export interface AssetFile extends StoredFile {
  readonly path: string;
}

export interface AssetScope {
  /** Where the document's relative references start. */
  documentFolder: string;
  /** No file outside it is ever read. Holds `documentFolder`, or is the same. */
  root: string;
}

/** Where a text is in the page's eyes, and where it is below the root. */
interface Referrer {
  url: URL;
  folder: string;
}

function decodePath(url: URL): string {
  return decodeURIComponent(url.pathname.replaceAll(/%(?![\da-f]{2})/gi, '%25')).slice(1);
}

/** The real path. Pages are written on systems that ignore letter case and that spell accents in two ways. */
async function findOnDisk(path: string): Promise<string | undefined> {
  const exact = await realpath(path).catch(() => undefined);
  const folder = exact ? undefined : await findOnDisk(dirname(path));
  if (!folder) return exact;
  const names = await readdir(folder).catch(() => []);
  const wanted = basename(path).normalize().toLowerCase();
  const name = names.find((other) => other.normalize().toLowerCase() === wanted);
  return name && realpath(join(folder, name)).catch(() => undefined);
}

function reasonToWithhold(name: string, pathInRoot: string, root: string): string | undefined {
  if (/^index\.(html?|md|markdown)$/i.test(name)) return 'the page itself goes by that name';
  const names = pathInRoot.split(sep);
  if (names[0] === '..') return `it lies outside ${root}; --assets names a wider folder`;
  if (names.some((part) => part.startsWith('.'))) return 'hidden files are never read';
  return WEB_TYPE.test(lookup(pathInRoot) || '') ? undefined : 'it is not of a type that pages load';
}

/**
 * The files that go with a document. A page can read its assets and send them anywhere, and so can a server, so a file
 * is among them only if the page names it, it lies in the scope, it is not hidden, and it is of a type that pages load.
 */
export class Assets {
  /** By the path that the page asks for. */
  readonly files = new Map<string, AssetFile>();
  /** Why a file that the page names, and that exists, is not among them. */
  readonly withheld = new Map<string, string>();
  readonly #scope: AssetScope;

  constructor(scope: AssetScope) {
    this.#scope = scope;
  }

  async addNamedIn(html: string): Promise<void> {
    const referrer = { url: new URL(PAGE), folder: this.#scope.documentFolder };
    await this.#addAll(REFERENCE_FINDERS['text/html'](html), referrer);
  }

  /** Adds files whose names the page worked out as it ran. True if there were any. */
  async addRequested(references: string[]): Promise<boolean> {
    const before = this.files.size;
    for (const url of references.flatMap((reference) => URL.parse(reference, PAGE) ?? [])) {
      const name = decodePath(url);
      for (const folder of new Set([this.#scope.documentFolder, this.#scope.root])) {
        if (url.origin === PAGE && !this.files.has(name)) await this.#add(url, join(folder, name));
      }
    }
    return this.files.size > before;
  }

  async #addAll(references: string[], referrer: Referrer): Promise<void> {
    for (const reference of new Set(references)) {
      const url = URL.parse(reference, referrer.url);
      if (url?.origin === PAGE) await this.#add(url, this.#locate(reference, referrer));
    }
  }

  async #add(url: URL, location: string): Promise<void> {
    const name = decodePath(url);
    const path = await findOnDisk(location);
    if (!path || this.withheld.has(name) || this.files.get(name)?.path === path) return;
    const stats = await stat(path);
    if (!stats.isFile()) return;
    const reason = reasonToWithhold(name, relative(this.#scope.root, path), this.#scope.root);
    if (reason) {
      this.withheld.set(name, reason);
      return;
    }
    const namesake = this.files.get(name);
    if (namesake) throw new Error(`The page would get both ${namesake.path} and ${path} as /${name}. Rename one.`);
    this.files.set(name, { path, size: stats.size, open: () => createReadStream(path) });

    const type = lookup(name) || '';
    if (!Object.hasOwn(REFERENCE_FINDERS, type)) return;
    const references = REFERENCE_FINDERS[type as keyof typeof REFERENCE_FINDERS](await readFile(path, 'utf8'));
    await this.#addAll(references, { url, folder: dirname(location) });
  }

  /** As when the document is opened from disk, except that `/` is the root of the scope. */
  #locate(reference: string, { folder }: Referrer): string {
    if (/^\s*[/\\]/.test(reference)) return join(this.#scope.root, decodePath(new URL(reference, PAGE)));
    return join(sep, decodePath(new URL(reference, pathToFileURL(join(folder, sep)))));
  }
}
