import { TextDecoder } from 'node:util';
import sniffEncoding from 'html-encoding-sniffer';
import { RenderError } from '../../api/errors.ts';

/** Bytes as text: in the encoding of their byte order mark, else the declared one, else UTF-8. `name` is for errors. */
export function decodeText(bytes: Uint8Array, name: string, charset?: string): string {
  const options = { transportLayerEncodingLabel: charset, defaultEncoding: 'UTF-8', maxPrescanBytes: 0 };
  const encoding = sniffEncoding(bytes, options);
  const unreadable = (): RenderError =>
    new RenderError('invalid_request', `${name} is not valid ${encoding} text. Save or send it as UTF-8.`);
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw unreadable();
  }
  // UTF-16 without its mark is valid UTF-8, with a NUL beside each letter.
  if (text.includes('\0')) throw unreadable();
  return text;
}

export function parseJson(text: string, name: string): unknown {
  try {
    return JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch (error) {
    // V8 quotes the text around the mistake, which may be a secret.
    const reason = (error as SyntaxError).message.replace(/(, (\.\.\.)?|^)".*/s, '') || 'Unexpected word';
    throw new RenderError('invalid_request', `${name} is not valid JSON: ${reason}.`);
  }
}
