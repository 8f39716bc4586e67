// The commands and their help. Each command's code is imported only when it runs, which keeps `--help` quick.
import { setFlagsFromString } from 'node:v8';
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import type { RenderKind } from '../api/render/request.ts';
import { VERSION } from '../api/version.ts';
import { EXAMPLES } from './examples.ts';
import { EXIT, UsageError } from './exit.ts';

const RENDER_COMMANDS: Readonly<Record<RenderKind, string>> = {
  pdf: 'Print URLs, HTML or Markdown to PDF',
  screenshot: 'Capture them as PNG, JPEG or WebP',
  html: 'Save the HTML that their scripts produce',
};

function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number from ${least} to ${most}.`);
  };
}

const port = wholeNumber(0, 65_535);

function commaList(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').flatMap((item) => item.trim() || [])];
}

/** V8 would let its heap grow to three times what it holds, which in a worker is better left to Chrome. */
function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--optimize-for-size');
  // Or it would collect so often as to cost a render a millisecond.
  setFlagsFromString('--heap-growing-percent=25');
}

function addChromeOption(command: Command): Command {
  const description = "Chromium's headless shell, if it is not on PATH";
  return command.addOption(new Option('--chrome <path>', description).env('RENDERPOOL_CHROME'));
}

function addLocalOptions(command: Command): Command {
  return addChromeOption(command)
    .option('-f, --file <manifest>', 'A RenderPool manifest to take the settings from')
    .option('--allow <target>', 'Let pages reach a non-public target, such as localhost:5173; repeatable', commaList)
    .option('--ca-bundle <file>', 'PEM certificates that Chrome is to trust');
}

function tokenOption(description: string): Option {
  return new Option('--token <token>', description).env('RENDERPOOL_TOKEN');
}

async function addRenderCommand(program: Command, kind: RenderKind, argv: string[]): Promise<void> {
  const command = program
    .command(kind)
    .description(RENDER_COMMANDS[kind])
    .argument('[inputs...]', 'URLs, HTML or Markdown files, or - for standard input')
    .option('-o, --output <path>', 'A file, a folder, or - for standard output; by default the current folder')
    .option('--assets <folder>', "The folder from which the page may load files; by default the file's own")
    .option('--markdown', 'The input is Markdown, whatever its name')
    .option('-j, --concurrency <count>', 'The most renders at a time', wholeNumber(1, 256))
    .option('-q, --quiet', 'Print only warnings and errors')
    .helpOption('-h, --help', 'Show this help')
    .optionsGroup('On a pool:')
    .addOption(new Option('--server <url>', 'Render there, not on this machine').env('RENDERPOOL_SERVER'))
    .addOption(tokenOption("The pool's token"))
    .option('--max-wait <duration>', 'How long to keep trying while the pool is busy', '10m')
    .optionsGroup('On this machine:');
  addLocalOptions(command).addHelpText('after', EXAMPLES[kind]);
  // The other flags come from the schemas, and those take longer to load than all the rest.
  if (!argv.includes(kind)) return;
  const { FieldFlags } = await import('./render/field-flags.ts');
  const flags = new FieldFlags(command.optionsGroup('Rendering:'), kind);
  command.action(async (inputs, options) => {
    await (await import('./render/command.ts')).runRender(kind, inputs, flags.given, options);
  });
}

function addServeCommand(program: Command): void {
  const command = program
    .command('serve')
    .description('Serve the render API and its playground, without Kubernetes')
    .option('--port <port>', 'The port; 0 takes any free one', port, 3000)
    .option('--host <address>', 'The address to listen on; any but loopback needs a token', '127.0.0.1')
    .addOption(tokenOption('The token that callers must send'));
  addLocalOptions(command)
    .addHelpText('after', EXAMPLES.serve)
    .hook('preAction', keepHeapSmall)
    .action(async (options) => (await import('./serve.ts')).runServe(options));
}

function addClusterCommands(program: Command): void {
  program
    .command('operator')
    .description('Reconcile RenderPools, in a cluster or against KUBECONFIG')
    .option('--image <reference>', "The image of the pools' pods")
    .option('--image-pull-secrets <names>', 'Secrets with which to pull it, separated by commas', commaList)
    .option('--watch-namespaces <names>', 'Only these namespaces, separated by commas', commaList)
    .addOption(new Option('--sandbox <mode>', 'For pools that name none').choices(['Chrome', 'Runtime']))
    .addOption(
      new Option('--metrics-api <group>', 'Where to serve the HPA').choices(['auto', 'custom', 'external', 'none']),
    )
    .option('--service <name>', "The Service in front of the operator's pods, which the metrics API needs")
    .option('--admin-port <port>', 'The port for probes and metrics', port)
    .action(async (options) => (await import('./operator.ts')).runOperator(options));
  program
    .command('gateway')
    .description("Run a pool's front door; the operator starts these")
    .action(async () => (await import('./gateway.ts')).runGateway());
  addChromeOption(program.command('worker'))
    .description("Run a pool's browsers; the operator starts these")
    .hook('preAction', keepHeapSmall)
    .action(async (options) => (await import('./worker.ts')).runWorker(options));
}

export async function run(argv: string[]): Promise<never> {
  const program = new Command('renderpool')
    .description('Turn URLs, HTML and Markdown into PDFs, screenshots and rendered HTML, on pools of headless Chrome.')
    .version(VERSION, '-v, --version', 'Show the version')
    .helpOption('-h, --help', 'Show this help')
    .helpCommand('help [command]', "Show a command's help")
    .addHelpText('after', EXAMPLES.renderpool)
    .exitOverride();
  for (const kind of Object.keys(RENDER_COMMANDS) as RenderKind[]) await addRenderCommand(program, kind, argv);
  addServeCommand(program);
  addClusterCommands(program.commandsGroup('In Kubernetes:'));
  try {
    await program.parseAsync(argv);
  } catch (error) {
    if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : EXIT.usage);
    // After the log's last flush: in a pod the last line is the termination message, which the pool's condition quotes.
    process.once('exit', () => console.error(`renderpool: ${error instanceof Error ? error.message : error}`));
    process.exit(error instanceof UsageError ? EXIT.usage : EXIT.failed);
  }
  process.exit();
}
