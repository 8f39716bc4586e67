// One flag for each field of the API: `waitFor.selector` is `--wait-for-selector`.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { choicesOf, type Field, fieldsOf, toJsonSchema } from '../../api/openapi/fields.ts';
import { REQUEST_BODIES } from '../../api/render/body.ts';
import type { RenderKind } from '../../api/render/request.ts';

/** The arguments and `--output` say these. */
const NOT_FLAGS = ['url', 'html', 'markdown', 'filename'];

export type TextFields = [name: string, text: string][];

/** The function that it returns gives the fields that were set, once the command line is parsed. */
export function addFieldFlags(command: Command, kind: RenderKind): () => TextFields {
  const fields = fieldsOf(toJsonSchema(REQUEST_BODIES[kind]));
  const lastText = new Map<string, string>();
  const listItems: TextFields = [];
  const maps = new Map<string, Record<string, string>>();

  const addSwitch = (name: string, flag: string, text: string, help: string): void => {
    command.option(`--${flag}`, help).on(`option:${flag}`, () => lastText.set(name, text));
  };
  for (const field of fields.filter(({ name, isGroup }) => !isGroup && !NOT_FLAGS.includes(name))) {
    const { name, types, schema } = field;
    const flag = name.replaceAll('.', '-').replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    const addValue = (placeholder: string, take: (text: string) => unknown): Command =>
      command.addOption(new Option(`--${flag} <${placeholder}>`, describe(field)).argParser(take));

    if (types.includes('boolean')) {
      if (schema.default !== true) addSwitch(name, flag, 'true', describe(field));
      if (schema.default === true) addSwitch(name, `no-${flag}`, 'false', `Do not ${lowerFirst(describe(field))}`);
      if (schema.default === undefined) addSwitch(name, `no-${flag}`, 'false', 'The opposite.');
    } else if (types.includes('object') && !types.includes('string')) {
      addValue('name=value', (text) => maps.set(name, { ...maps.get(name), ...parsePair(text) }));
    } else if (types.includes('array')) {
      addValue('item', (text) => listItems.push([name, text]));
    } else {
      addValue(types.includes('string') ? 'value' : 'number', (text) => lastText.set(name, text));
    }
  }
  return () => [
    ...lastText,
    ...listItems,
    ...[...maps].map(([name, map]): TextFields[0] => [name, JSON.stringify(map)]),
  ];
}

function parsePair(text: string): Record<string, string> {
  const [, name, value] = /^([^=:]+)[=:]\s*(.*)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined) throw new InvalidArgumentError('Expected name=value or name: value.');
  return { [name.trim()]: value };
}

function describe({ schema }: Field): string {
  const choices = choicesOf(schema);
  const hasPlainDefault = ['string', 'number'].includes(typeof schema.default);
  return [
    schema.description?.replaceAll('`', ''),
    choices && `One of ${choices.join(', ')}.`,
    hasPlainDefault && `By default ${schema.default}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function lowerFirst(text: string): string {
  return text.charAt(0).toLowerCase() + text.slice(1);
}
