import { RenderError } from '../../api/errors.ts';
import { PIXELS_PER_INCH } from '../../api/render/length.ts';
import type { PdfOptions } from '../../api/render/options.ts';
import { forget, type Session } from '../chrome/protocol.ts';
import { collectOutput, type Output } from './output.ts';
import { pageBox } from './page-box.ts';

const CHUNK_SIZE = 1024 * 1024;

const inches = (pixels: number): number => pixels / PIXELS_PER_INCH;

async function* readStream(session: Session, handle: string): AsyncGenerator<Buffer> {
  for (let more = true; more; ) {
    const { data, eof } = await session.send('IO.read', { handle, size: CHUNK_SIZE });
    const chunk = Buffer.from(data, 'base64');
    more = !eof && chunk.length === CHUNK_SIZE;
    yield chunk;
  }
  forget(session.send('IO.close', { handle }));
}

export async function capturePdf(session: Session, options: PdfOptions): Promise<Output> {
  const { width, height, margin } = pageBox(options);
  const paperGiven = (options.format ?? options.width ?? options.height) !== undefined;
  const { stream = '' } = await session
    .send('Page.printToPDF', {
      transferMode: 'ReturnAsStream',
      paperWidth: inches(width),
      paperHeight: inches(height),
      marginTop: inches(margin.top),
      marginRight: inches(margin.right),
      marginBottom: inches(margin.bottom),
      marginLeft: inches(margin.left),
      preferCSSPageSize: options.preferCssPageSize || !paperGiven,
      scale: options.scale,
      pageRanges: options.pageRanges,
      printBackground: options.background,
      displayHeaderFooter: Boolean(options.header || options.footer),
      headerTemplate: options.header ?? '<span></span>',
      footerTemplate: options.footer ?? '<span></span>',
      generateTaggedPDF: options.tagged || options.outline,
      generateDocumentOutline: options.outline,
    })
    .catch((error: Error) => {
      if (!/page range/i.test(error.message)) throw error;
      throw new RenderError('invalid_request', 'pageRanges: it names no page of the document.', {
        field: 'pageRanges',
      });
    });
  return collectOutput('application/pdf', readStream(session, stream));
}
