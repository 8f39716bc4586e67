import type { Readable } from 'node:stream';
import type { HtmlOptions, PdfOptions, ScreenshotOptions } from './options.ts';

/** Bytes that may be too many to hold in memory. They can be read more than once. */
export interface StoredFile {
  readonly size: number;
  open(): Readable;
}

export interface UrlSource {
  readonly type: 'url';
  readonly url: string;
}

export interface InlineSource {
  readonly type: 'inline';
  /** HTML as text, or as the bytes of an upload in whatever encoding it has. Markdown is HTML by now. */
  readonly document: string | StoredFile;
  /** By path relative to the document, such as `img/logo.png`. */
  readonly assets: ReadonlyMap<string, StoredFile>;
}

export type Source = UrlSource | InlineSource;

/** What every dialect parses to. */
export type RenderRequest =
  | { readonly kind: 'pdf'; readonly source: Source; readonly options: PdfOptions }
  | { readonly kind: 'screenshot'; readonly source: Source; readonly options: ScreenshotOptions }
  | { readonly kind: 'html'; readonly source: Source; readonly options: HtmlOptions };

export type RenderKind = RenderRequest['kind'];
