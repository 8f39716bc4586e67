// Inline pages are served from a made-up name under .localhost, which is a secure context that may still load http://.
import { randomBytes } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { unescape as decodePath } from 'node:querystring';
import { pipeline } from 'node:stream';
import { lookup } from 'mime-types';
import type { StoredFile } from '../../api/render/request.ts';

export interface InlineContent {
  readonly document: string | StoredFile;
  readonly charset: string;
  readonly assets: ReadonlyMap<string, StoredFile>;
}

const EMPTY_PAGE: InlineContent = { document: '<!doctype html>', charset: 'utf-8', assets: new Map() };

const randomLabel = (): string => randomBytes(10).toString('hex');

/** Pages are written on systems that ignore letter case and that spell accents in two ways. */
const looseName = (name: string): string => name.normalize().toLowerCase();

export function findAsset(assets: InlineContent['assets'], urlPath: string): StoredFile | undefined {
  const name = decodePath(urlPath);
  const loose = looseName(name);
  return assets.get(name) ?? assets.entries().find(([other]) => looseName(other) === loose)?.[1];
}

/** One tab's origin for inline pages. Its site never changes, so the renderer process stays; its host is used once. */
export class InlineOrigin {
  readonly #site = `${randomLabel()}.localhost`;
  #content = EMPTY_PAGE;
  host = `${randomLabel()}.${this.#site}`;

  get url(): string {
    return `http://${this.host}/`;
  }

  /** Moves to a host that no page has seen, so whatever Chrome keeps by origin starts empty. */
  renew(): void {
    this.host = `${randomLabel()}.${this.#site}`;
    this.clear();
  }

  offer(content: InlineContent): void {
    this.#content = content;
  }

  clear(): void {
    this.#content = EMPTY_PAGE;
  }

  isAsset(url: string): boolean {
    const file = url.startsWith(this.url) ? this.#fileAt(url).file : undefined;
    return file !== undefined && file !== this.#content.document;
  }

  #fileAt(url: string): { path: string; isDocument: boolean; file: string | StoredFile | undefined } {
    const path = URL.parse(url, this.url)?.pathname.slice(1) ?? '';
    const isDocument = path === '' || path === 'index.html';
    return { path, isDocument, file: isDocument ? this.#content.document : findAsset(this.#content.assets, path) };
  }

  serve(request: IncomingMessage, response: ServerResponse): void {
    const { path, isDocument, file } = this.#fileAt(request.url ?? '');
    const { charset } = this.#content;
    response.sendDate = false;
    response.setHeader('Cache-Control', 'no-store');
    if (file === undefined) return void response.writeHead(404).end();
    response.setHeader(
      'Content-Type',
      isDocument ? `text/html; charset=${charset}` : lookup(path) || 'application/octet-stream',
    );
    if (typeof file === 'string') return void response.end(file);
    response.setHeader('Content-Length', file.size);
    // A failure reaches the page as a broken connection, and is reported from there.
    pipeline(file.open(), response, () => {});
  }
}
