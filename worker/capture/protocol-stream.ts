import { RenderError } from '../../api/errors.ts';
import { forget, type Session } from '../chrome/protocol.ts';

const CHUNK_SIZE = 1024 * 1024;

/** Chrome keeps a stream in a temporary file, and says no more than this when it could not write that. */
function explainFailure(cause: Error): never {
  if (!/Read failed/i.test(cause.message)) throw cause;
  throw new RenderError('disk_full', 'Chrome could not write its output to the temporary folder.', {}, { cause });
}

/** A read may be short in the middle of a stream, so only `eof` ends it. */
export async function* readStream(session: Session, handle: string): AsyncGenerator<Buffer> {
  try {
    for (let more = true; more; ) {
      const { data, eof, base64Encoded } = await session
        .send('IO.read', { handle, size: CHUNK_SIZE })
        .catch(explainFailure);
      const chunk = Buffer.from(data, base64Encoded ? 'base64' : 'utf8');
      more = !eof;
      yield chunk;
    }
  } finally {
    forget(session.send('IO.close', { handle }));
  }
}
