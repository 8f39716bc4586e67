// One flag for each field of the API: `waitFor.selector` is `--wait-for-selector`.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { choicesOf, type Field, fieldsOf, toJsonSchema } from '../../api/openapi/fields.ts';
import { REQUEST_BODIES } from '../../api/render/body.ts';
import type { RenderKind } from '../../api/render/request.ts';

/** The arguments and `--output` say these. */
const NOT_FLAGS = ['url', 'html', 'markdown', 'filename'];

export type TextFields = [name: string, text: string][];

/** Adds the flags to a command, and collects what they are given as it parses. */
export class FieldFlags {
  readonly #command: Command;
  readonly #single = new Map<string, string>();
  readonly #listItems: TextFields = [];

  constructor(command: Command, kind: RenderKind) {
    this.#command = command;
    for (const field of fieldsOf(toJsonSchema(REQUEST_BODIES[kind]))) {
      if (field.isGroup || NOT_FLAGS.includes(field.name)) continue;
      const flag = field.name.replaceAll('.', '-').replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
      if (field.types.includes('boolean')) this.#addSwitches(field, flag);
      else this.#addValue(field, flag);
    }
  }

  get given(): TextFields {
    return [...this.#single, ...this.#listItems];
  }

  #addSwitches(field: Field, flag: string): void {
    const add = (spelling: string, text: string, help: string): void => {
      this.#command.option(`--${spelling}`, help).on(`option:${spelling}`, () => this.#single.set(field.name, text));
    };
    const byDefault = field.schema.default;
    if (byDefault === true) add(`no-${flag}`, 'false', `Do not ${lowerFirst(describe(field))}`);
    else add(flag, 'true', describe(field));
    if (byDefault === undefined) add(`no-${flag}`, 'false', 'The opposite.');
  }

  #addValue(field: Field, flag: string): void {
    const { name, types } = field;
    const add = (placeholder: string, take: (text: string) => unknown): void => {
      this.#command.addOption(new Option(`--${flag} <${placeholder}>`, describe(field)).argParser(take));
    };
    if (types.includes('object') && !types.includes('string')) {
      const pairs = {};
      add('name=value', (text) => this.#single.set(name, JSON.stringify(Object.assign(pairs, parsePair(text)))));
    } else if (types.includes('array')) {
      add('item', (text) => this.#listItems.push([name, text]));
    } else {
      add(types.includes('string') ? 'value' : 'number', (text) => this.#single.set(name, text));
    }
  }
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
