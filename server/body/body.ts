import type { IncomingMessage } from 'node:http';
import { MIMEType } from 'node:util';
import busboy from 'busboy';
import { RenderError } from '../../api/errors.ts';
import { LIMITS } from '../../api/limits.ts';
import type { StoredFile } from '../../api/render/request.ts';
import type { BodyAccount } from './budget.ts';
import { Spool } from './spool.ts';
import { FileRange, type MemoryFile, readBytes } from './stored-file.ts';
import { decodeText } from './text.ts';

export interface FormFile {
  readonly field: string;
  /** As the client wrote it. `filesByPath` checks it. */
  readonly filename: string | undefined;
  readonly file: StoredFile;
}

export interface Form {
  readonly fields: readonly (readonly [name: string, value: string])[];
  readonly files: readonly FormFile[];
}

const MOST_FIELDS = 1000;

export function tooLarge(subject: string, limit: number): RenderError {
  return new RenderError('too_large', `${subject} is larger than the limit of ${limit / 1024 / 1024} MiB.`);
}

/** A request's body, read within the limits. What it returns can be used until it is disposed. */
export class Body implements AsyncDisposable {
  readonly #request: IncomingMessage;
  readonly #account: BodyAccount;
  readonly #spool: Spool;

  constructor(request: IncomingMessage, account: BodyAccount) {
    this.#request = request;
    this.#account = account;
    this.#spool = new Spool(account);
  }

  get type(): MIMEType | undefined {
    const header = this.#request.headers['content-type'];
    try {
      return header ? new MIMEType(header) : undefined;
    } catch {
      throw new RenderError('unsupported_media_type', 'The Content-Type header is malformed.');
    }
  }

  async file(limit: number): Promise<MemoryFile | FileRange> {
    return await this.#spool.store(this.#request, this.#meter('The body', limit));
  }

  async text(): Promise<string> {
    const file = await this.#spool.store(this.#request, this.#meter('A JSON body', LIMITS.jsonBodyBytes));
    return await this.textOf(file, 'The body', this.type?.params.get('charset') ?? undefined);
  }

  /** Brings a file of this body into memory. */
  async textOf(file: StoredFile, name: string, charset?: string): Promise<string> {
    if (file.size > LIMITS.jsonBodyBytes) throw tooLarge(name, LIMITS.jsonBodyBytes);
    if (file instanceof FileRange) this.#account.charge('memory', file.size);
    return decodeText(await readBytes(file), name, charset);
  }

  async form(): Promise<Form> {
    if (this.type?.essence !== 'multipart/form-data') {
      throw new RenderError('unsupported_media_type', 'Expected a body of type multipart/form-data.');
    }
    const meter = this.#meter('The upload', LIMITS.uploadBytes);
    try {
      return await new Promise((resolve, reject) => this.#parseForm(meter, resolve, reject));
    } catch (error) {
      this.#request.unpipe();
      // Those with a code come from the system or are our own. The parser's have none.
      if ((error as NodeJS.ErrnoException).code) throw error;
      throw new RenderError('invalid_request', `The multipart body is malformed: ${(error as Error).message}.`);
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    // A client reads a refusal only once it has sent all, so the rest is taken and dropped.
    this.#request.resume();
    this.#account[Symbol.dispose]();
    await this.#spool[Symbol.asyncDispose]();
  }

  #parseForm(meter: (size: number) => void, resolve: (form: Form) => void, reject: (error: unknown) => void): void {
    const fields: [string, string][] = [];
    const files: FormFile[] = [];
    const parser = busboy({
      headers: this.#request.headers,
      preservePath: true,
      defParamCharset: 'utf8',
      limits: { files: LIMITS.uploadFiles, fields: MOST_FIELDS, fieldSize: LIMITS.jsonBodyBytes },
    });
    // The parser announces a file while the one before is still being stored.
    let steps = Promise.resolve();
    const inOrder = (step: () => Promise<void> | void): void => {
      steps = steps.then(step);
      steps.catch(reject);
    };
    parser.on('field', (name = '', value = '', { valueTruncated }) =>
      inOrder(() => {
        if (valueTruncated) throw tooLarge('A form field', LIMITS.jsonBodyBytes);
        meter(value.length);
        this.#account.charge('memory', value.length);
        fields.push([name, value]);
      }),
    );
    parser.on('file', (field = '', stream, { filename }) => {
      stream.on('error', reject);
      inOrder(async () => void files.push({ field, filename, file: await this.#spool.store(stream, meter) }));
    });
    const tooMany = (limit: string): void => reject(new RenderError('too_large', `The upload has more than ${limit}.`));
    parser.on('filesLimit', () => tooMany(`${LIMITS.uploadFiles} files`));
    parser.on('fieldsLimit', () => tooMany(`${MOST_FIELDS} fields`));
    parser.on('error', reject);
    parser.on('finish', () => inOrder(() => resolve({ fields, files })));
    this.#request.on('error', (error) => parser.destroy(error)).pipe(parser);
  }

  /** Refuses at once what the headers rule out, and gives a function that counts the bytes as they come. */
  #meter(subject: string, limit: number): (size: number) => void {
    const { 'content-length': length, 'content-encoding': encoding = 'identity' } = this.#request.headers;
    if (encoding.toLowerCase() !== 'identity') {
      throw new RenderError('unsupported_media_type', 'Send the body uncompressed, without Content-Encoding.');
    }
    if (Number(length) > limit) throw tooLarge(subject, limit);
    let total = 0;
    return (size) => {
      total += size;
      if (total > limit) throw tooLarge(subject, limit);
    };
  }
}
